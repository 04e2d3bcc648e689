package pulumi_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rolllint/rolllint/analyzers/internal/analyzertest"
	"github.com/rolllint/rolllint/internal/model"
)

const pythonHeader = "-- Pulumi.yaml --\nname: shop\nruntime: {name: python}\n-- __main__.py --\nimport pulumi\nimport pulumi_kubernetes as k8s\n"

func TestPythonPrograms(t *testing.T) {
	tests := []struct{ name, program, want string }{
		{
			name: "order follows names, also through what is not read",
			program: `from pulumi import CustomTimeouts, ResourceOptions as Options
from pulumi_kubernetes.core.v1 import ConfigMap, Namespace
space = Namespace("space")
first = []
first.append(helper(space))
env = "prod"
settings: ConfigMap = ConfigMap("settings", metadata={"name": f"shop-{env}", "namespace": space.metadata["name"]},
    opts=Options(custom_timeouts=CustomTimeouts(create="3m")))
k8s.apiextensions.CustomResource("widget", api_version="example.com/v1", kind="Widget",
    metadata=k8s.meta.v1.ObjectMetaArgs(name=settings.metadata.name + "-w"), opts=Options(provider=east))
k8s.networking.v1.Ingress("door", opts=Options(depends_on=first))
Namespace.get("other", "kube-system")
`,
			want: `
Pulumi.yaml (partial)
  0 space; Namespace ${space.metadata.name}
  1 settings; after 0; limit 3m0s; ConfigMap ${space.metadata.name}/shop-prod
  2 widget; after 1; on ${east}; Widget shop-prod-w
  3 door; after 0; Ingress ${door.metadata.name}
`,
		},
		{
			name: "names and providers that come from calls",
			program: `a = k8s.core.v1.Namespace(name("a"), opts=pulumi.ResourceOptions(provider=cluster("east")))
k8s.core.v1.ConfigMap(name("b"), metadata={"name": "b"}, opts=pulumi.ResourceOptions(parent=a))
`,
			want: `
Pulumi.yaml (partial)
  0 ${name("a")}; on ${cluster("east")}; Namespace ${${name("a")}.metadata.name}
  1 ${name("b")}; after 0; on ${cluster("east")}; ConfigMap b
`,
		},
		{
			name: "a transformation of the whole stack",
			program: `pulumi.runtime.register_stack_transformation(label)
k8s.core.v1.Namespace("a")
`,
		},
		{
			name: "a release and a file",
			program: `k8s.helm.v3.Release("web", k8s.helm.v3.ReleaseArgs(chart="./chart", namespace="shop", skip_await=True,
    value_yaml_files=[pulumi.FileAsset("more.yaml")]))
k8s.yaml.ConfigFile("plain", "plain.yaml")
k8s.yaml.ConfigFile("changed", file="plain.yaml", transformations=[rename])
k8s.yaml.ConfigFile("unsure", file="plain.yaml", opts=merged)
-- more.yaml --
name: given
-- plain.yaml --
{apiVersion: v1, kind: Service, metadata: {name: plain}}
-- chart/Chart.yaml --
{apiVersion: v2, name: web, version: 1.0.0}
-- chart/templates/a.yaml --
{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Values.name }}"}}
`,
			want: `
Pulumi.yaml (partial)
  0 web
  1 plain; Service plain
  2 web; in 0
  3 web; in 2; ConfigMap shop/given
`,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if got := analyzertest.Outline(analyzertest.Analyze(t, pythonHeader+test.program).Units); got != strings.TrimPrefix(test.want, "\n") {
				t.Errorf("got\n%s", got)
			}
		})
	}
}

func TestPythonValues(t *testing.T) {
	for _, test := range []struct{ before, spec, want string }{
		{"", `k8s.core.v1.ServiceSpecArgs(cluster_ip="None", type=None)`, "{clusterIP:None}"},
		{"", `{"selector": {"my_app": "a"}, "ports": [{"target_port": 0x50, "nodePort": 1}]}`, "{selector:{my_app:a} ports:[{targetPort:80 nodePort:1}]}"},
		{"", `{"newer_field": 1, "type": "a"}`, "{type:a ...}"},
		{`a = {"type": "a", "external_name": "b"}`, `{**a, "type": "c"}`, "{externalName:b type:c}"},
		{"", `{"type": "a", **more, "external_name": "b"}`, "{externalName:b ...}"},
		{"", `{"external_ips": ["a", *more]}`, "{externalIPs:[a ...]}"},
		{"n = 7", `{"type": f"{n}-{n:03}-{config.env}"}`, "{type:7-${…}-${config.env}}"},
		{"t = 'a'\nif x:\n    t = 'b'", `{"type": t}`, "{type:${…}}"},
		{"t = 'a'\ndef f():\n    global t", `{"type": t}`, "{type:${…}}"},
		{"t = 'a'\ndef f(t):\n    t = t.upper()", `{"type": t}`, "{type:a}"},
		{"t = None", `{"type": t}`, "{}"},
		{"s = {}\ns['type'] = 'a'", "s", "${s}"},
		{"s = {}\ndef f():\n    s.update(x)", "s", "${s}"},
		{"s = {}\nmerged = merge(s, x)", "s", "${s}"},
		{"s = {}\nall = [s]\nfor one in all:\n    one['type'] = 'a'", "s", "${s}"},
		{"s = {}\ndef get():\n    return s", "s", "${s}"},
		{"s = {}\nfill({'specs': [s]})", "s", "${s}"},
		{"t = 'a'\nif prod:\n    from prod import t", `{"type": t}`, "{type:${t}}"},
		{`space = k8s.core.v1.Namespace("space")`, `{"type": space}`, "{type:${space}}"},
	} {
		objects := analyzertest.Analyze(t, pythonHeader+test.before+"\nk8s.core.v1.Service('web', spec="+test.spec+")\n").Units[0].Objects
		if got := flow(objects[len(objects)-1].Body.Field("spec")); got != test.want {
			t.Errorf("%q and %s: got %s, want %s", test.before, test.spec, got, test.want)
		}
	}
}

func flow(value *model.Value) string {
	var items []string
	for _, item := range value.Items {
		items = append(items, strings.TrimPrefix(item.Key+":"+flow(item), ":"))
	}
	if value.Open {
		items = append(items, "...")
	}
	if brackets := map[model.Type]string{model.Map: "{%s}", model.List: "[%s]"}[value.Type]; brackets != "" {
		return fmt.Sprintf(brackets, strings.Join(items, " "))
	}
	return value.Text.String()
}

func TestPythonAdmitsWhatItDoesNotFollow(t *testing.T) {
	analysis := analyzertest.Analyze(t, pythonHeader+`if pulumi.get_stack() == "prod":
    k8s.core.v1.Namespace("a")
def more():
    k8s.core.v1.Namespace("b")
-- parts.py --
from pulumi_kubernetes import core
`)
	if objects := analysis.Units[0].Objects; len(objects) != 1 || !objects[0].Doubtful {
		t.Errorf("got %+v, want one doubtful object", objects)
	}
	var listed []string
	for _, gap := range analysis.Gaps {
		if gap.Reason != "" {
			listed = append(listed, fmt.Sprint(gap.Span.File.Path, ":", gap.Span.From().Line))
		}
	}
	if got := strings.Join(listed, " "); got != "parts.py:1 __main__.py:6" {
		t.Errorf("listed %s", got)
	}
}

func TestPythonSecretsAreMasked(t *testing.T) {
	for _, data := range []string{`{"a": "hunter2"}`, `dict(a="hunter2")`, `{"a": "hunter2", **more}`, `pulumi.Output.secret({"a": "hunter2"})`} {
		secret := analyzertest.Analyze(t, pythonHeader+"k8s.core.v1.Secret('s', string_data="+data+")").Units[0].Objects[0]
		if shown := secret.Span.Printable(); strings.Contains(shown, "hunter2") {
			t.Errorf("it prints as %s", shown)
		}
	}
}

func TestPythonNamesCannotMultiplyAValue(t *testing.T) {
	var program strings.Builder
	program.WriteString("a0 = ['x', 'x']\n")
	for i := range 60 {
		fmt.Fprintf(&program, "a%d = [a%d, *a%[2]d, a%[2]d]\n", i+1, i)
	}
	body := analyzertest.Analyze(t, pythonHeader+program.String()+"k8s.apiextensions.CustomResource('w', api_version='a/v1', kind='W', spec=a60)").Units[0].Objects[0].Body
	if !body.Any(func(v *model.Value) bool { return v.Type == model.Opaque }) {
		t.Error("the value is whole")
	}
}

func FuzzPython(f *testing.F) {
	f.Add("a: int\nb, *c = d = {**e, 1: f'{g!r}'}\nk8s.apps.v1.Deployment(*b, spec=d, **c)")
	f.Add("for a in b:\n try:\n  k8s.helm.v4.Chart('a', x, y, z, __=1)\n except E:\n  del a[0]")
	f.Add("with a as b:\n k8s.yaml.v2.ConfigGroup('a', objs=[{}], yaml=1, files=[None])")
	f.Fuzz(func(t *testing.T, program string) {
		if strings.Contains(program, "-- ") {
			t.Skip("it would start another file of the archive")
		}
		analyzertest.Survives(t, pythonHeader+program+"\n")
	})
}
