package python

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rolllint/rolllint/analyzers/internal/compose"
	"github.com/rolllint/rolllint/analyzers/internal/kinds"
	"github.com/rolllint/rolllint/analyzers/internal/tree"
	"github.com/rolllint/rolllint/analyzers/pulumi/internal/program"
	"github.com/rolllint/rolllint/internal/model"
)

// class is a class of resources, such as Deployment of the module "apps/v1".
type class struct{ module, name string }

// classOf reports whether a node is a call that creates a resource of the provider.
func (n names) classOf(call *tree.Node) (class, bool) {
	if !call.Is(tree.Call) {
		return class{}, false
	}
	within, found := strings.CutPrefix(n.path(call.Kid(0)), Package+".")
	module, name := path.Split(strings.ReplaceAll(within, ".", "/"))
	return class{path.Clean(module), name}, found && module != "" && unicode.IsUpper(rune(name[0])) && !isInputClass(name)
}

// resource returns what a call creates, and nil if it is no such call or cannot be followed.
func (r *reader) resource(call *tree.Node) *program.Resource {
	c, creates := r.names.classOf(call)
	if !creates || len(r.resources) == maxResources {
		return nil
	}
	arguments := r.arguments(call)
	name, options := cmp.Or(arguments.Field("resource_name"), arguments.Field("release_name")), arguments.Get("opts")
	properties := compose.With(compose.With(compose.With(arguments, nil, "resource_name"), nil, "release_name"), nil, "opts")
	if given := cmp.Or(arguments.Field("args"), arguments.Field("config")); given != nil {
		properties = given
	}
	// A transformation may change anything.
	if name == nil || properties.Type != model.Map || cmp.Or(properties.Field("transformations"), options.Field("transformations"), options.Field("transforms")) != nil {
		return nil
	}
	resource := &program.Resource{Name: name.Text.String(), Span: r.span(call), Options: camelCased(options), Provider: options.Get("provider").Str()}
	switch group, version, _ := strings.Cut(c.module, "/"); {
	case group == "helm":
		resource.Type, resource.Properties = "kubernetes:helm.sh/"+version+":"+c.name, camelCased(properties)
	case group == "yaml", group == "kustomize":
		resource.Type, resource.Properties = "kubernetes:"+c.module+":"+c.name, camelCased(properties)
	case strings.HasPrefix(c.name, "CustomResource") && version == "":
		resource.Type, resource.Properties = "kubernetes:apiextensions.k8s.io:"+c.name, customResource(properties)
	default:
		kind, known := kinds.Lookup(strings.TrimSuffix(c.name, "Patch"))
		if !known {
			return nil
		}
		gvk := schema.FromAPIVersionAndKind(kind.APIVersion, kind.Name)
		gvk.Version = version
		resource.Type, resource.Properties = "kubernetes:"+gvk.GroupVersion().String()+":"+c.name, builtIn(properties, gvk)
	}
	return resource
}

// arguments returns those of a resource's constructor by name.
func (r *reader) arguments(call *tree.Node) *model.Value {
	given := call.Kids[1:]
	count := slices.IndexFunc(given, func(n *tree.Node) bool { return n.Is(tree.Keyword) || n.Is(tree.Unary) })
	if count < 0 {
		count = len(given)
	}
	arguments := r.fields(call, given[count:])
	for i, name := range []string{"resource_name", "args", "opts"}[:min(count, 3)] {
		arguments.Items = append(arguments.Items, r.value(given[i]).Named(name))
	}
	return arguments
}
