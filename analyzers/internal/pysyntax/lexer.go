package pysyntax

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// tokenKind is spelled as an error names it.
type tokenKind string

const (
	word        tokenKind = "a name"
	number      tokenKind = "a number"
	operator    tokenKind = "an operator"
	stringStart tokenKind = "a string"
	stringText  tokenKind = "text"
	stringEnd   tokenKind = "the end of the string"
	newline     tokenKind = "the end of the line"
	indent      tokenKind = "an indented block"
	dedent      tokenKind = "the end of the block"
	endOfText   tokenKind = "the end of the text"
)

type token struct {
	kind  tokenKind
	text  string
	start int
}

func (t token) is(text string) bool { return t.text == text && (t.kind == operator || t.kind == word) }

// lexer scans one logical line at a time, so memory does not grow with the file.
type lexer struct {
	text  string
	jinja bool

	offset  int
	indents []int
	// brackets holds the offset of each open bracket.
	brackets []int

	line  []token
	taken int
}

func (l *lexer) next() token {
	if l.taken == len(l.line) {
		l.line, l.taken = l.line[:0], 0
		l.scanLine()
	}
	l.taken++
	return l.line[l.taken-1]
}

// ahead returns the tokens of the logical line that have not been taken.
func (l *lexer) ahead() []token { return l.line[l.taken:] }

func (l *lexer) emit(kind tokenKind, length int) {
	l.line = append(l.line, token{kind: kind, text: l.text[l.offset : l.offset+length], start: l.offset})
	l.offset += length
}

func (l *lexer) rest() string { return l.text[l.offset:] }

func (l *lexer) scanLine() {
	if !l.jinja {
		l.scanIndent()
	}
	first := len(l.line)
	for l.skipSpace(); l.rest() != "" && !isLineEnd(l.text[l.offset]); l.skipSpace() {
		l.scanToken()
	}
	switch {
	case len(l.brackets) > 0:
		open := l.brackets[len(l.brackets)-1]
		fail(open, "%q is never closed", l.text[open:open+1])
	case len(l.line) == first || l.jinja:
		l.emit(endOfText, 0)
	default:
		l.emit(newline, 0)
	}
}

// scanIndent passes over blank lines, and compares the next one's indentation
// with that of the open blocks.
func (l *lexer) scanIndent() {
	width := l.indentation()
	current := func() int {
		if len(l.indents) == 0 {
			return 0
		}
		return l.indents[len(l.indents)-1]
	}
	if width > current() {
		l.indents = append(l.indents, width)
		l.emit(indent, 0)
	}
	for width < current() {
		l.indents = l.indents[:len(l.indents)-1]
		l.emit(dedent, 0)
	}
	if width != current() {
		fail(l.offset, "the indentation matches no outer block")
	}
}

func (l *lexer) indentation() int {
	const tabStop = 8
	for width := 0; l.rest() != ""; {
		switch c := l.text[l.offset]; {
		case c == ' ':
			width++
		case c == '\t':
			width += tabStop - width%tabStop
		case c == '\f' || isLineEnd(c):
			width = 0
		default:
			if l.skipSpace(); l.rest() != "" && !isLineEnd(l.text[l.offset]) {
				return width
			}
			continue
		}
		l.offset++
	}
	return 0
}

func (l *lexer) skipSpace() {
	for l.rest() != "" {
		switch c := l.text[l.offset]; {
		case c == ' ' || c == '\t' || c == '\f', isLineEnd(c) && (l.jinja || len(l.brackets) > 0):
			l.offset++
		case strings.HasPrefix(l.rest(), "\\\n"):
			l.offset += 2
		case c == '#':
			l.offset += prefixLength(l.rest(), func(r rune) bool { return r != '\n' && r != '\r' })
		default:
			return
		}
	}
}

func (l *lexer) scanToken() {
	rest := l.rest()
	first, _ := utf8.DecodeRuneInString(rest)
	switch {
	case first == '"' || first == '\'':
		l.scanString("")
	case isDigit(first) && l.jinja && strings.HasSuffix(l.text[:l.offset], "."):
		l.emit(number, prefixLength(rest, isDigit))
	case isDigit(first), first == '.' && !l.jinja && len(rest) > 1 && isDigit(rune(rest[1])):
		l.emit(number, numberLength(rest))
	case isWordPart(first):
		name := rest[:prefixLength(rest, isWordPart)]
		if after := rest[len(name):]; after != "" && (after[0] == '"' || after[0] == '\'') && isStringPrefix(name) {
			l.scanString(name)
		} else {
			l.emit(word, len(name))
		}
	default:
		l.scanOperator(first)
	}
}

func (l *lexer) scanOperator(first rune) {
	switch first {
	case '(', '[', '{':
		l.brackets = append(l.brackets, l.offset)
		checkDepth(len(l.brackets), l.offset)
	case ')', ']', '}':
		if len(l.brackets) == 0 {
			fail(l.offset, "%q closes nothing", string(first))
		}
		l.brackets = l.brackets[:len(l.brackets)-1]
	}
	for length := min(3, len(l.rest())); length > 0; length-- {
		if isOperator(l.rest()[:length]) {
			l.emit(operator, length)
			return
		}
	}
	fail(l.offset, "the character %q is not allowed here", first)
}

func isOperator(text string) bool {
	switch text {
	case "...", "->", ":=", "==", "!=", "<=", ">=", "**", "//", "<<", ">>":
		return true
	}
	return isUpdate(text) || len(text) == 1 && strings.ContainsAny(text, "()[]{}+-*/%@&|^~<>=.,:;")
}

func isUpdate(text string) bool {
	switch text {
	case "+=", "-=", "*=", "/=", "//=", "%=", "@=", "&=", "|=", "^=", ">>=", "<<=", "**=":
		return true
	}
	return false
}

// numberLength stops where Python does, as a keyword may follow: "1if a else 2".
func numberLength(text string) int {
	end := 0
	take := func(set string) bool {
		found := end < len(text) && strings.IndexByte(set, text[end]) >= 0
		if found {
			end++
		}
		return found
	}
	takeAll := func(set string) { end = len(text) - len(strings.TrimLeft(text[end:], set)) }
	const digits = "0123456789_"
	if take("0") && take("xXoObB") {
		takeAll(digits + "abcdefABCDEF")
		return end
	}
	takeAll(digits)
	if take(".") {
		takeAll(digits)
	}
	if mantissa := end; take("eE") {
		take("+-")
		if !take(digits) {
			return mantissa
		}
		takeAll(digits)
	}
	take("jJL")
	return end
}

func prefixLength(text string, in func(rune) bool) int {
	return len(text) - len(strings.TrimLeftFunc(text, in))
}

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isWordPart(r rune) bool {
	if r < utf8.RuneSelf {
		return r == '_' || isDigit(r) || unicode.IsLetter(r)
	}
	return unicode.In(r, unicode.L, unicode.Nl, unicode.Nd, unicode.Mn, unicode.Mc, unicode.Pc,
		unicode.Other_ID_Start, unicode.Other_ID_Continue)
}
