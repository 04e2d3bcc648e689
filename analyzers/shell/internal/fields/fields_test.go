package fields

import (
	"strings"
	"testing"

	"github.com/rolllint/rolllint/analyzers/shell/internal/value"
	"github.com/rolllint/rolllint/internal/model"
)

type selector func(object, program value.Value) value.Value

func plainJQ(object, program value.Value) value.Value {
	return JQ(object, program, map[string]value.Value{})
}

var selections = []struct {
	selects       selector
	program, want string
}{
	{JSONPath, `{.items[0].status.history[0].state}`, "status history 0 state"},
	{JSONPath, `{range .items[*]}{.spec.replicas}{"\n"}{end}`, "spec replicas"},
	{JSONPath, `{.status.conditions[?(@.type=='Ready')].status}`, "status conditions Ready status"},
	{JSONPath, `{.metadata.annotations.a\.b/c}`, "metadata annotations a.b/c"},
	{JSONPath, `{.status[`, ""},
	{CustomColumns, `A:.spec.replicas,B:status.replicas`, "spec replicas,status replicas"},
	{GoTemplate, `{{with .status}}{{.phase}}{{end}}`, "status phase"},
	{GoTemplate, `{{range $i, $c := .status.history}}{{$c.state}}{{end}}`, "status history * state"},
	{GoTemplate, `{{(index .status.history 0).state}}`, "status history 0 state"},
	{plainJQ, `.items[] | .status as $s | $s.phase`, "status phase"},
	{plainJQ, `.status.conditions | map(select(.type == "Ready"))[0].status`, "status conditions Ready status"},
	{plainJQ, `.metadata.annotations."a.b/c"`, "metadata annotations a.b/c"},
	{plainJQ, `[.spec.replicas, .status.replicas] | @tsv`, "spec replicas,status replicas"},
	{plainJQ, `.status |`, ""},
}

func TestSelections(t *testing.T) {
	for _, test := range selections {
		var paths []string
		for _, read := range test.selects(value.Reading(model.Read{}), value.Of(model.Text(test.program))).Reads() {
			paths = append(paths, strings.Join(read.Path, " "))
		}
		if got := strings.Join(paths, ","); got != test.want {
			t.Errorf("%s selects %q, want %q", test.program, got, test.want)
		}
	}
}

// FuzzSelections holds that a program reads nothing but the object that it is given.
func FuzzSelections(f *testing.F) {
	for _, test := range selections {
		f.Add(test.program)
	}
	target := model.Ref{Kind: "Pod"}
	f.Fuzz(func(t *testing.T, program string) {
		for _, selects := range []selector{JSONPath, CustomColumns, GoTemplate, plainJQ} {
			for _, read := range selects(value.Reading(model.Read{Target: target}), value.Of(model.Text(program))).Reads() {
				if read.Target != target {
					t.Errorf("%s reads %v", program, read.Target)
				}
			}
		}
	})
}
