package fields_test

import (
	"reflect"
	"testing"

	"github.com/rolllint/rolllint/analyzers/shell/internal/fields"
	"github.com/rolllint/rolllint/analyzers/shell/internal/value"
	"github.com/rolllint/rolllint/internal/model"
)

func assignments(program string) []fields.Assignment {
	return fields.Assignments(value.Of(model.Text(program)), func(name string) value.Value { return value.Of(model.Text("$" + name)) })
}

func TestAssignments(t *testing.T) {
	type path = []fields.Index
	for program, want := range map[string][]fields.Assignment{
		`.a[1].b = "x"`:               {{Path: path{{Key: "a"}, {Position: 1}, {Key: "b"}}, Text: "x"}},
		`.a[]["b/c"] = strenv(IMAGE)`: {{Path: path{{Key: "a"}, {Each: true}, {Key: "b/c"}}, Text: "$IMAGE"}},
		`.a = 2 | .b |= . + 1`:        {{Path: path{{Key: "a"}}, Text: "2"}, {Path: path{{Key: "b"}}, Text: model.Hole("")}},
		`select(.a) | .b = 1`:         nil,
		`.a[1:2] = 1`:                 nil,
		`.a`:                          nil,
		``:                            nil,
	} {
		if got := assignments(program); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", program, got, want)
		}
	}
}

func FuzzAssignments(f *testing.F) {
	f.Add(`.a[0]."b" = env(X) | .c[] |= "y"`)
	f.Fuzz(func(t *testing.T, program string) {
		for _, assignment := range assignments(program) {
			if len(assignment.Path) == 0 {
				t.Errorf("%q assigns to no field", program)
			}
		}
	})
}
