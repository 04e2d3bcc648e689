package filters

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rolllint/rolllint/analyzers/shell/internal/argv"
	"github.com/rolllint/rolllint/analyzers/shell/internal/value"
	"github.com/rolllint/rolllint/internal/model"
)

// sed follows substitutions. Any other command makes the output unknown.
func sed(c Call) value.Value {
	var args []argv.Arg
	inPlace := false
	for _, arg := range c.Args {
		// -i may have a suffix attached, and on macOS an empty one after it.
		if text := arg.String(); strings.HasPrefix(text, "-i") || strings.HasPrefix(text, "--in-place") {
			inPlace = true
		} else if text != "" {
			args = append(args, arg)
		}
	}
	line := argv.Parse(args, "e f expression")
	var scripts []value.Value
	for _, flag := range line.All("e", "expression") {
		scripts = append(scripts, flag.Value)
	}
	if len(scripts) == 0 {
		scripts, line = []value.Value{line.Operand(0).Value}, line.Shift()
	}
	substitutions, understood := parseSed(value.Join(scripts, "\n"), line.Has("E", "r", "regexp-extended"))
	apply := func(input value.Value) value.Value {
		switch {
		case input.FromCluster():
			return input
		case !understood || line.Has("n", "f") || input.Text.IsHole() && input.Fact().Rendered == nil:
			return value.Unknown()
		}
		return Rewrite(input, func(text value.Value) value.Value {
			for _, s := range substitutions {
				text = s.apply(text)
			}
			return text
		})
	}
	if !inPlace && !line.Has("i") {
		return apply(c.input(line.Operands))
	}
	for _, file := range line.Operands {
		c.Dir.Write(file.Text, apply(c.Dir.Read(file.Text)))
	}
	return value.Value{}
}

type substitution struct {
	pattern     *regexp.Regexp
	replacement string
	global      bool
}

func parseSed(script value.Value, extended bool) ([]substitution, bool) {
	var substitutions []substitution
	for text := script.String(); ; {
		if text = strings.TrimLeft(text, "; \t\n"); text == "" {
			return substitutions, true
		}
		if len(text) < 4 || text[0] != 's' || text[1] > '~' {
			return nil, false
		}
		delimiter := text[1]
		pattern, rest, _ := cutUnescaped(text[2:], delimiter)
		replacement, rest, closed := cutUnescaped(rest, delimiter)
		text = strings.TrimLeft(rest, "g")
		compiled, err := regexp.Compile("(?m)" + translate(pattern, extended))
		if !closed || err != nil || !model.Text(pattern).Known() {
			return nil, false
		}
		substitutions = append(substitutions, substitution{compiled, replacement, text != rest})
	}
}

func cutUnescaped(text string, delimiter byte) (before, after string, found bool) {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case delimiter:
			return text[:i], text[i+1:], true
		}
	}
	return text, "", false
}

// translate turns a POSIX expression into Go's. In a basic one a backslash
// makes the operators, and "$" is special only at the end.
func translate(pattern string, extended bool) string {
	var out strings.Builder
	for i := 0; i < len(pattern); i++ {
		escaped := pattern[i] == '\\' && i+1 < len(pattern)
		if escaped {
			i++
		}
		if !extended && strings.IndexByte("(){}+?|", pattern[i]) >= 0 {
			escaped = !escaped
		}
		if escaped || pattern[i] == '$' && i+1 < len(pattern) && !extended {
			out.WriteByte('\\')
		}
		out.WriteByte(pattern[i])
	}
	return out.String()
}

func (s substitution) apply(text value.Value) value.Value {
	if s.looksIntoHole(text.String()) {
		return value.Unknown()
	}
	previous := -1
	return text.Replace(s.pattern, -1, func(match []int) value.Value {
		sameLine := previous >= 0 && !strings.Contains(text.String()[previous:match[0]], "\n")
		previous = match[0]
		if sameLine && !s.global {
			return text.Slice(match[0], match[1])
		}
		return value.Of(model.Text(s.expand(text.String(), match)))
	})
}

// looksIntoHole reports whether a match hangs on how a hole is spelled, as one of [^a-z] does and one of .* does not.
func (s substitution) looksIntoHole(text string) bool {
	if model.Text(text).Known() {
		return false
	}
	return slices.ContainsFunc(s.pattern.FindAllString(text, -1), func(match string) bool {
		word := strings.Map(func(r rune) rune {
			if unicode.Is(unicode.Co, r) {
				return 'x'
			}
			return r
		}, match)
		return word != match && s.pattern.FindString(word) != word
	})
}

func (s substitution) expand(text string, match []int) string {
	var out strings.Builder
	for i := 0; i < len(s.replacement); i++ {
		c, group := s.replacement[i], -1
		if c == '&' {
			group = 0
		} else if c == '\\' && i+1 < len(s.replacement) {
			i++
			if c = s.replacement[i]; c == 'n' {
				c = '\n'
			} else if '0' <= c && c <= '9' {
				group = int(c - '0')
			}
		}
		if group < 0 {
			out.WriteByte(c)
		} else if 2*group < len(match) && match[2*group] >= 0 {
			out.WriteString(text[match[2*group]:match[2*group+1]])
		}
	}
	return out.String()
}

// Rewrite changes the text of a stream. What a tool rendered has no text, so
// each of its scalars is changed as the line "key: value".
func Rewrite(stream value.Value, change func(value.Value) value.Value) value.Value {
	rendered := stream.Fact().Rendered
	if rendered == nil {
		return change(stream)
	}
	return Patch(*rendered, func(_, field *model.Value) model.Text {
		key := model.Text(field.Key + ": ")
		if text, kept := strings.CutPrefix(change(value.Of(key+field.Text)).String(), string(key)); kept {
			return model.Text(text)
		}
		return model.Hole("")
	})
}

// Patch gives the scalars of rendered objects new text.
func Patch(rendered value.Rendered, change func(parent, field *model.Value) model.Text) value.Value {
	render := rendered.Objects
	rendered.Objects = func() ([]*model.Object, []model.Gap) {
		objects, unseen := render()
		for _, object := range objects {
			// A schema is most of what is rendered, and no rule reads it.
			if object.Kind == "CustomResourceDefinition" {
				continue
			}
			before := object.Body
			object.Body = patchTree(before, change)
			object.Name = object.Body.Get("metadata", "name").Str()
			if namespace := object.Body.Get("metadata", "namespace").Str(); namespace != before.Get("metadata", "namespace").Str() {
				object.Namespace = namespace
			}
		}
		return objects, unseen
	}
	return value.Standing(value.Fact{Rendered: &rendered})
}

func patchTree(body *model.Value, change func(parent, field *model.Value) model.Text) *model.Value {
	return body.Rewrite(func(parent *model.Value) (*model.Value, bool) {
		patched := parent
		for i, field := range parent.Items {
			if field.Type == model.Map || field.Type == model.List {
				continue
			}
			if text := change(parent, field); text != field.Text {
				if patched == parent {
					patched = new(*parent)
					patched.Items = slices.Clone(parent.Items)
				}
				patched.Items[i] = new(*field)
				patched.Items[i].Type, patched.Items[i].Text = model.Scalar(text, field.Span).Type, text
			}
		}
		return patched, true
	})
}
