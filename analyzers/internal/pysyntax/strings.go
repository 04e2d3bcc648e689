package pysyntax

import (
	"strconv"
	"strings"

	"github.com/rolllint/rolllint/analyzers/internal/tree"
)

// quoting is how a string literal was opened.
type quoting struct {
	start          int
	quote          string
	raw, hasFields bool
}

func isStringPrefix(name string) bool {
	switch strings.ToLower(name) {
	case "r", "u", "b", "f", "t", "br", "rb", "fr", "rf", "tr", "rt":
		return true
	}
	return false
}

func isRaw(opening string) bool { return strings.ContainsAny(opening, "rR") }

func hasFields(opening string) bool { return strings.ContainsAny(opening, "fFtT") }

// scanString emits the opening, the runs of text with the tokens of any fields
// between them, and the closing quote.
func (l *lexer) scanString(prefix string) {
	body := l.rest()[len(prefix):]
	q := quoting{start: l.offset, quote: body[:1], raw: isRaw(prefix), hasFields: hasFields(prefix)}
	if triple := strings.Repeat(q.quote, 3); strings.HasPrefix(body, triple) {
		q.quote = triple
	}
	l.emit(stringStart, len(prefix)+len(q.quote))
	for l.scanText(q, false); !strings.HasPrefix(l.rest(), q.quote); l.scanText(q, false) {
		if l.text[l.offset] == '}' {
			fail(l.offset, `a single "}" in a formatted string must be doubled`)
		}
		l.scanField(q)
	}
	l.emit(stringEnd, len(q.quote))
}

// scanText stops at the closing quote or at a brace that is not text.
func (l *lexer) scanText(q quoting, inFormatSpec bool) {
	for length := 0; ; {
		rest := l.rest()[length:]
		brace := q.hasFields && rest != "" && (rest[0] == '{' || rest[0] == '}')
		switch {
		case rest == "", rest[0] == '\n' && len(q.quote) == 1 && !l.jinja && !inFormatSpec:
			fail(q.start, "the string is never closed")
		case brace && !inFormatSpec && len(rest) > 1 && rest[1] == rest[0]:
			length += 2
		case brace, strings.HasPrefix(rest, q.quote):
			if length > 0 {
				l.emit(stringText, length)
			}
			return
		case rest[0] == '\\':
			length += escapeLength(rest, q)
		default:
			length++
		}
	}
}

func escapeLength(text string, q quoting) int {
	switch {
	case q.hasFields && !q.raw && strings.HasPrefix(text, `\N{`):
		return max(strings.IndexByte(text, '}')+1, len(`\N{`))
	case len(text) == 1, q.hasFields && (text[1] == '{' || text[1] == '}'):
		return 1
	}
	return 2
}

// scanField scans "{value!r:spec}", which may hold strings with the same quotes.
func (l *lexer) scanField(q quoting) {
	open := l.offset
	l.scanOperator('{')
	depth := len(l.brackets)
	for len(l.brackets) >= depth {
		l.skipSpace()
		outermost := len(l.brackets) == depth
		switch rest := l.rest(); {
		case rest == "":
			fail(open, `"{" is never closed`)
		case outermost && rest[0] == '!' && !strings.HasPrefix(rest, "!="):
			l.emit(operator, 1)
		case outermost && rest[0] == ':':
			l.emit(operator, 1)
			for l.scanText(q, true); l.text[l.offset] == '{'; l.scanText(q, true) {
				l.scanField(q)
			}
			if l.text[l.offset] != '}' {
				fail(open, `"{" is never closed`)
			}
		default:
			l.scanToken()
		}
	}
}

// strings joins adjacent literals into a String, or a Format if any has a field.
func (p *parser) strings() *tree.Node {
	start := p.token.start
	var parts []*tree.Node
	plain := true
	for p.token.kind == stringStart {
		opening := p.advance().text
		for p.token.kind != stringEnd {
			if p.token.kind == stringText {
				text := p.advance()
				parts = append(parts, p.node(tree.String, text.start, decode(text.text, opening)))
			} else {
				parts, plain = append(parts, p.field()), false
			}
		}
		p.advance()
	}
	if !plain {
		return p.node(tree.Format, start, "", parts...)
	}
	var joined strings.Builder
	for _, part := range parts {
		joined.WriteString(part.Text)
	}
	return p.node(tree.String, start, joined.String())
}

// field returns a field's value, without its conversion and format.
func (p *parser) field() *tree.Node {
	defer p.restore(p.depth)
	p.deeper()
	p.expect("{")
	value := p.expressions()
	p.accept("=")
	if p.accept("!") {
		p.expectKind(word)
	}
	if p.accept(":") {
		for !p.at("}") {
			if p.token.kind == stringText {
				p.advance()
			} else {
				p.field()
			}
		}
	}
	p.expect("}")
	return value
}

// decode leaves an escape that it does not know as it is written, as Python does.
func decode(text, opening string) string {
	if hasFields(opening) {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "{{", "{"), "}}", "}")
	}
	if isRaw(opening) || !strings.Contains(text, `\`) {
		return text
	}
	var out strings.Builder
	for {
		before, escape, found := strings.Cut(text, `\`)
		out.WriteString(before)
		if !found {
			return out.String()
		}
		value, _, tail, err := strconv.UnquoteChar(text[len(before):], '"')
		switch {
		case err == nil:
			out.WriteRune(value)
			text = tail
		case strings.HasPrefix(escape, "\n"):
			text = escape[1:]
		case strings.HasPrefix(escape, "'"):
			text = escape
		default:
			out.WriteByte('\\')
			text = escape
		}
	}
}
