package expr

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/rolllint/rolllint/analyzers/terraform/internal/value"
	"github.com/rolllint/rolllint/internal/model"
)

// stringFunctions are those that can do something with a partly known string.
func stringFunctions() map[string]builtin {
	return map[string]builtin{
		"basename":        onText(basename),
		"chomp":           trimmer(stdlib.ChompFunc),
		"dirname":         onText(path.Dir),
		"endswith":        test(func(text, part model.Text) bool { return strings.HasSuffix(text.Suffix(), string(part)) }),
		"format":          formatter(stdlib.FormatFunc),
		"formatlist":      formatter(stdlib.FormatListFunc),
		"indent":          {2, indent},
		"join":            {2, join},
		"nonsensitive":    {1, func(c call) *value.Value { return c.args[0] }},
		"replace":         {3, replace},
		"sensitive":       {1, func(c call) *value.Value { return Sensitive(c.args[0], "") }},
		"split":           {2, split},
		"startswith":      test(func(text, part model.Text) bool { return strings.HasPrefix(text.Prefix(), string(part)) }),
		"strcontains":     test(func(text, part model.Text) bool { return strings.Contains(string(text), string(part)) }),
		"tobool":          {1, func(c call) *value.Value { return c.args[0].AsBool() }},
		"tonumber":        {1, func(c call) *value.Value { return c.args[0].AsNumber() }},
		"tostring":        {1, func(c call) *value.Value { return c.args[0].AsString() }},
		"trimspace":       trimmer(stdlib.TrimSpaceFunc),
		"ephemeralasnull": {1, func(c call) *value.Value { return c.args[0] }},
	}
}

// Sensitive conceals a value where it is written, and returns a hole for it.
func Sensitive(v *value.Value, identity string) *value.Value {
	if v.IsUnknown() {
		return v
	}
	v.Conceal()
	return value.Hole(identity)
}

func onText(f func(string) string) builtin {
	return builtin{1, func(c call) *value.Value {
		if !c.known() {
			return nil
		}
		if !c.args[0].IsScalar() {
			return value.Failure()
		}
		return value.OfText(f(string(c.args[0].Text)))
	}}
}

// basename has no name for the root module's folder, as paths stay relative to it.
func basename(name string) string {
	if base := path.Base(name); name == "" || base != "." && base != ".." {
		return base
	}
	return string(model.Hole("basename(" + name + ")"))
}

// test wraps a predicate whose "yes" holds whatever is in the holes.
func test(holds func(text, part model.Text) bool) builtin {
	return builtin{2, func(c call) *value.Value {
		text, part := c.args[0], c.args[1]
		if text.Kind == value.Null || part.Kind == value.Null {
			return value.Failure()
		}
		if yes := holds(text.Text, part.Text); yes && part.Known() || c.known() {
			return value.OfBool(yes)
		}
		return nil
	}}
}

// isDocument tells a whole file or heredoc from a name. Cutting a document into
// pieces or tidying it is taken not to touch what is in its holes.
func isDocument(v *value.Value) bool { return strings.Contains(string(v.Text), "\n") }

// rewrite calls a function that makes text from the argument original, and gives
// the result that argument's place, so that YAML in it keeps its lines.
func (c call) rewrite(f function.Function, original int) *value.Value {
	text := c.args[original]
	for i, arg := range c.args {
		if !arg.Known() && (i != original || !isDocument(text)) {
			return nil
		}
	}
	if !c.afford(c.size()) {
		return nil
	}
	result := apply(f, c.args)
	if isDocument(text) {
		result.Span = text.Span
		for _, piece := range result.Elements {
			piece.Span = text.Span
		}
	}
	return result
}

func trimmer(f function.Function) builtin {
	return builtin{1, func(c call) *value.Value { return c.rewrite(f, 0) }}
}

func split(c call) *value.Value {
	if c.args[0].Text == "" && (!c.args[1].Known() || !c.afford(len(c.args[1].Text))) {
		return nil
	}
	return c.rewrite(stdlib.SplitFunc, 1)
}

func indent(c call) *value.Value {
	spaces, known := c.args[0].Int()
	lines := strings.Count(string(c.args[1].Text), "\n") + 1
	if !known || spaces < 0 || !c.afford(value.SizeOfText(min(spaces, 1<<30)*lines)) {
		return nil
	}
	return c.rewrite(stdlib.IndentFunc, 1)
}

func replace(c call) *value.Value {
	text, old := string(c.args[0].Text), string(c.args[1].Text)
	f, matches := stdlib.ReplaceFunc, strings.Count(text, old)
	isPattern := len(old) > 1 && old[0] == '/' && old[len(old)-1] == '/'
	if isPattern {
		old = old[1 : len(old)-1]
		pattern, err := regexp.Compile(old)
		if err != nil {
			return value.Failure()
		}
		f, matches = stdlib.RegexReplaceFunc, len(pattern.FindAllStringIndex(text, maxValueSize))
		c.args = []*value.Value{c.args[0], value.OfText(old), c.args[2]}
	}
	if !c.afford(value.SizeOfText(matches * len(c.args[2].Text))) {
		return nil
	}
	// A hole may be put in, but a pattern could cut one in two.
	if !isPattern && old != "" && c.args[1].Known() && c.args[0].Kind == value.String && (c.args[0].Known() || isDocument(c.args[0])) {
		result := apply(f, c.args)
		if isDocument(c.args[0]) {
			result.Span = c.args[0].Span
		}
		return result
	}
	if !c.args[0].Known() {
		return nil
	}
	return c.rewrite(f, 0)
}

func join(c call) *value.Value {
	var parts []*value.Value
	for _, list := range c.args[1:] {
		if !list.Complete() {
			return nil
		}
		if !list.IsSequence() {
			return value.Failure()
		}
		parts = append(parts, list.Elements...)
	}
	if len(parts) == 1 && parts[0].Kind != value.Null {
		return parts[0].AsString()
	}
	return c.concatenate(parts, c.args[0].Text, c.span)
}

var formatVerb = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`%[-+# 0]*(\d*)\.?(\d*)(?:\[\d+\])?[a-zA-Z%]`)
})

// formatter passes holes through the verbs that copy their argument as it is.
func formatter(f function.Function) builtin {
	return builtin{1, func(c call) *value.Value {
		layout, plain, width := string(c.args[0].Text), true, 0
		verbs := formatVerb().FindAllStringSubmatch(layout, -1)
		for _, verb := range verbs {
			plain = plain && slices.Contains([]string{"%s", "%v", "%d", "%%"}, verb[0])
			for _, digits := range verb[1:] {
				n, _ := strconv.ParseInt(digits, 10, 32)
				width += int(n)
			}
		}
		if !c.afford(value.SizeOfText(width) + len(verbs)*c.size()/4) {
			return nil
		}
		if c.known() {
			return apply(f, c.args)
		}
		mayBeList := f == stdlib.FormatListFunc
		if !plain || c.args[0].IsUnknown() || slices.ContainsFunc(c.args, func(arg *value.Value) bool { return arg.Open || mayBeList && arg.IsUnknown() }) {
			return nil
		}
		layout = formatVerb().ReplaceAllStringFunc(layout, func(verb string) string { return strings.Replace(verb, "%d", "%v", 1) })
		return apply(f, append([]*value.Value{value.OfText(layout)}, c.args[1:]...))
	}}
}
