package filters

import (
	"testing"

	"github.com/rolllint/rolllint/analyzers/shell/internal/argv"
	"github.com/rolllint/rolllint/analyzers/shell/internal/value"
	"github.com/rolllint/rolllint/internal/model"
)

func TestText(t *testing.T) {
	unknown := model.Hole("")
	tests := []struct {
		command     []model.Text
		input, want model.Text
	}{
		{[]model.Text{"sed", "s/a/b/"}, "aa\naa", "ba\nba"},
		{[]model.Text{"sed", "s/a/b/g; s|b|<&>|"}, "aa", "<b>b"},
		{[]model.Text{"sed", `s/\(image: \).*/\1new/`}, "image: old\nname: a", "image: new\nname: a"},
		{[]model.Text{"sed", "-E", "-e", `s/(a|b)+/c/`}, "abba", "c"},
		{[]model.Text{"sed", "s/{{TAG}}/1/"}, "a:{{TAG}}", "a:1"},
		{[]model.Text{"sed", "s/:.*/:new/"}, "a:" + model.Hole("tag"), "a:new"},
		{[]model.Text{"sed", "-E", "s/[^a-z0-9]+/-/g"}, "a" + model.Hole("url"), unknown},
		{[]model.Text{"sed", "/a/d"}, "a\nb", unknown},
		{[]model.Text{"envsubst", "$A"}, "$A ${A} $B", "<A> <A> $B"},
		{[]model.Text{"cut", "-d:", "-f2"}, "a:b\n", "b"},
		{[]model.Text{"sort"}, "b\na", unknown},
	}
	for _, test := range tests {
		call := Call{Stdin: value.Of(test.input), Variable: func(name string) value.Value { return value.Of(model.Text("<" + name + ">")) }}
		for _, word := range test.command[1:] {
			call.Args = append(call.Args, argv.Arg{Value: value.Of(word)})
		}
		if got, _ := Lookup(string(test.command[0]))(call); got.Text != test.want {
			t.Errorf("%v of %q = %q, want %q", test.command, test.input, got.Text, test.want)
		}
	}
}
