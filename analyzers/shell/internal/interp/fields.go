package interp

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/rolllint/rolllint/analyzers/shell/internal/argv"
	"github.com/rolllint/rolllint/analyzers/shell/internal/value"
	"github.com/rolllint/rolllint/internal/model"
)

const maxFields = 2_000

// fields expands the words of a command to its arguments.
func (in *interpreter) fields(words []*syntax.Word, site *argv.Site) []argv.Arg {
	var args []argv.Arg
	for _, word := range words {
		if len(args) > maxFields {
			return append(args, argv.Arg{Value: value.Unknown(), Site: site, Loose: true})
		}
		s := splitter{blank: argv.Arg{Word: in.script.place(word), Site: site}}
		for _, part := range word.Parts {
			in.splitPart(&s, part)
		}
		s.end()
		for _, arg := range s.args {
			args = append(args, in.multiply(arg, word)...)
		}
	}
	return args
}

// splitter builds the arguments of one word.
type splitter struct {
	// blank is what each argument starts as.
	blank   argv.Arg
	args    []argv.Arg
	current *argv.Arg
}

func (s *splitter) add(v value.Value, loose bool) {
	if s.current == nil {
		arg := s.blank
		arg.Value, arg.Loose = v, loose && v.Text.IsHole()
		s.current = &arg
		return
	}
	s.current.Value, s.current.Loose = value.Concat(s.current.Value, v), false
}

func (s *splitter) end() {
	if s.current != nil {
		s.args, s.current = append(s.args, *s.current), nil
	}
}

// addSplit adds the result of an expansion that is not quoted.
func (s *splitter) addSplit(v value.Value) {
	if strings.IndexAny(v.String(), value.Blanks) == 0 {
		s.end()
	}
	for i, field := range v.Fields(value.Blanks) {
		if i > 0 {
			s.end()
		}
		s.add(field, true)
	}
	if v.TrimRight(value.Blanks).Text != v.Text {
		s.end()
	}
}

// addList adds "$@" or "${array[@]}".
func (s *splitter) addList(items []argv.Arg, quoted bool) {
	base := s.blank
	for i, item := range items {
		if i > 0 {
			s.end()
		}
		if item.Site != nil {
			s.blank = item
		}
		if quoted {
			s.add(item.Value, item.Loose)
		} else {
			s.addSplit(item.Value)
		}
		s.blank = base
	}
}

func (in *interpreter) splitPart(s *splitter, part syntax.WordPart) {
	switch part := part.(type) {
	case *syntax.DblQuoted:
		if len(part.Parts) == 0 {
			s.add(value.Value{}, false)
		}
		for _, inner := range part.Parts {
			if items, ok := in.listOf(inner, true); ok {
				s.addList(items, true)
			} else {
				s.add(in.part(inner, patterns().quoted), false)
			}
		}
	case *syntax.ParamExp, *syntax.CmdSubst:
		if items, ok := in.listOf(part, false); ok {
			s.addList(items, false)
		} else {
			s.addSplit(in.part(part, nil))
		}
	default:
		s.add(in.part(part, patterns().bare), false)
	}
}

// multiply expands the braces and the glob that a word has outside quotes.
func (in *interpreter) multiply(arg argv.Arg, word *syntax.Word) []argv.Arg {
	var unquoted strings.Builder
	for _, part := range word.Parts {
		if literal, ok := part.(*syntax.Lit); ok {
			unquoted.WriteString(literal.Value)
		}
	}
	bare := unquoted.String()
	if !strings.ContainsAny(bare, "{*") {
		return []argv.Arg{arg}
	}
	if text := arg.String(); strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}") && strings.Contains(bare, "..") {
		arg.Value = sequence(arg.Trim("{}").Split(".."))
		return []argv.Arg{arg}
	}
	alternatives := []value.Value{arg.Value}
	if match := patterns().braces.FindStringSubmatchIndex(arg.String()); match != nil && strings.Contains(bare, arg.String()[match[0]:match[1]]) {
		alternatives = nil
		for _, middle := range arg.Slice(match[2], match[3]).Split(",") {
			alternatives = append(alternatives, value.Concat(arg.Slice(0, match[0]), middle, arg.From(match[1])))
		}
	}
	var args []argv.Arg
	for _, alternative := range alternatives {
		var names []model.Text
		if strings.Contains(bare, "*") {
			names = in.workdir().Glob(alternative.Text)
			*in.work += 10 * len(names)
		}
		for _, name := range names {
			arg.Value = value.At(name, arg.Word)
			args = append(args, arg)
		}
		if arg.Value = alternative; len(names) == 0 {
			args = append(args, arg)
		}
	}
	return args
}

// sequence returns the numbers from a first to a last, with an optional step after them.
func sequence(bounds []value.Value) value.Value {
	if len(bounds) < 2 {
		return value.Unknown()
	}
	first, firstKnown := bounds[0].Int()
	last, lastKnown := bounds[1].Int()
	step := 1
	if len(bounds) > 2 {
		step, _ = bounds[2].Int()
	}
	if step = max(step, -step); first > last && lastKnown {
		step = -step
	}
	numbers := value.Sequence{First: first, Step: step, Count: -1}
	if firstKnown && lastKnown && step != 0 {
		numbers.Count = (last-first)/step + 1
	}
	return value.Standing(value.Fact{Sequence: &numbers})
}
