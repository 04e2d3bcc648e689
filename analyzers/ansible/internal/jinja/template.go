package jinja

import (
	"strings"

	"github.com/rolllint/rolllint/analyzers/internal/ci"
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/source"
)

// Omitted is the value of the variable "omit", which drops the field that holds it.
const Omitted = "__omit_place_holder__"

// Fill evaluates the templates in a YAML value. A string that is one expression
// takes that expression's type.
func (e *Evaluator) Fill(value *model.Value) Value {
	if value == nil {
		return Value{}
	}
	filled := *value
	e.work++
	if text := strings.TrimSpace(string(value.Text)); strings.HasPrefix(text, "{{") && strings.HasSuffix(text, "}}") && ci.ClosingBraces(text[2:], `'"`) == len(text)-4 {
		result := e.Expression(excerpt(value).Derive(strings.Trim(text[2:len(text)-2], "-")))
		if result.Data != nil {
			filled = *result.Data
			filled.Key, filled.KeySpan, filled.Span = value.Key, value.KeySpan, filled.Span.Or(value.Span)
			result.Data = &filled
		}
		return result
	}
	if strings.Contains(string(value.Text), "{") {
		text, whole := e.Render(excerpt(value))
		if filled.Text = model.Text(text.Text); !whole && !strings.Contains(strings.TrimSpace(text.Text), "\n") {
			// Lines that are left out leave a script or a manifest readable. A word has none to spare.
			filled.Text += model.Hole("")
		}
	}
	filled.Items = nil
	for _, item := range value.Items {
		if data := e.Fill(item).Data; data != nil && data.Text != Omitted {
			filled.Items = append(filled.Items, data)
		}
	}
	return Data(&filled)
}

// Condition evaluates "when", "until" or "that": an expression, or a list that
// must all hold.
func (e *Evaluator) Condition(condition *model.Value) Value {
	switch {
	case condition == nil:
		return boolean(true)
	case condition.Type == model.List:
		all := boolean(true)
		for _, term := range condition.Items {
			all = logical(model.OpAnd, all, e.Condition(term), condition.Span)
		}
		return all
	case strings.Contains(string(condition.Text), "{{"):
		filled := e.Fill(condition)
		if filled.Data == nil || filled.Data.Type != model.String {
			return filled
		}
		return e.Expression(excerpt(condition).Derive(string(filled.Data.Text)))
	}
	return e.Expression(excerpt(condition))
}

func excerpt(value *model.Value) source.Excerpt {
	if value.Span.IsZero() {
		return source.Excerpt{Text: string(value.Text), Locate: func(int, int) source.Span { return source.Span{} }}
	}
	return value.Excerpt()
}

// block is an open {% if %} or {% for %}.
type block struct {
	// shown says whether its text is written, and settled that no later arm is.
	shown, settled bool
}

// Render fills in a template. It leaves out loops, and the arms of a condition
// that is unknown, and whole is then false.
func (e *Evaluator) Render(template source.Excerpt) (text source.Excerpt, whole bool) {
	var out strings.Builder
	blocks, whole := []block{{shown: true}}, true
	for at := 0; at < len(template.Text); {
		start, end := nextTag(template.Text, at)
		shown := blocks[len(blocks)-1].shown
		tag := template.Text[start:end]
		if plain := template.Text[at:start]; shown && strings.HasPrefix(tag[min(2, len(tag)):], "-") {
			out.WriteString(strings.TrimRight(plain, whitespace))
		} else if shown {
			out.WriteString(plain)
		}
		if start == end {
			break
		}
		at = len(template.Text) - len(trimmedAfter(tag, template.Text[end:]))
		inner := template.Slice(start+2, end-2)
		inner = inner.Derive(strings.Trim(inner.Text, "-+ \t\n"))
		switch template.Text[start+1] {
		case '{':
			if shown {
				value := e.Expression(inner).Data
				if value != nil && (value.Type == model.List || value.Type == model.Map) {
					value = Text(model.Hole(inner.Text)).Data
				}
				e.work += len(value.Str()) / 10
				out.WriteString(string(value.Str()))
			}
		case '%':
			var understood bool
			blocks, understood = e.statement(blocks, inner)
			whole = whole && understood
		}
	}
	return template.Derive(out.String()), whole
}

const whitespace = " \t\n"

// trimmedAfter returns what a tag leaves of the text after it. Ansible turns on Jinja's trim_blocks.
func trimmedAfter(tag, rest string) string {
	switch sign := tag[len(tag)-3]; {
	case sign == '-':
		return strings.TrimLeft(rest, whitespace)
	case tag[1] != '{' && sign != '+':
		return strings.TrimPrefix(rest, "\n")
	}
	return rest
}

// nextTag returns the range of the next tag, and an empty one at the end.
func nextTag(text string, at int) (start, end int) {
	for start = at; start+1 < len(text); start++ {
		if kind := strings.IndexByte("{%#", text[start+1]); text[start] == '{' && kind >= 0 {
			length := strings.Index(text[start+2:], []string{"}}", "%}", "#}"}[kind])
			if kind == 0 {
				length = ci.ClosingBraces(text[start+2:], `'"`)
			}
			if length < 0 {
				break
			}
			return start, start + length + 4
		}
	}
	return len(text), len(text)
}

func (e *Evaluator) statement(blocks []block, text source.Excerpt) (after []block, understood bool) {
	word, _, _ := strings.Cut(text.Text, " ")
	if word == "if" || word == "for" {
		blocks = append(blocks, block{settled: word == "for" || !blocks[len(blocks)-1].shown})
	}
	top := &blocks[len(blocks)-1]
	switch {
	case len(blocks) == 1:
	case word == "endif" || word == "endfor":
		return blocks[:len(blocks)-1], true
	case word == "if" || word == "elif" || word == "else":
		truth := model.No
		if !top.settled {
			if truth = model.Yes; word != "else" {
				truth = e.Expression(text.Slice(len(word), len(text.Text))).Truth()
			}
		}
		*top = block{shown: truth == model.Yes, settled: top.settled || truth != model.No}
		return blocks, truth != model.Maybe
	}
	return blocks, word == "raw" || word == "endraw"
}
