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
	return class{path.Clean(module), name}, found && module != "" && unicode.IsUpper(rune(name[0])) && !isInputClass(name) && name != "Provider"
}

// resource returns what a call creates, and nil if it is no such call or cannot be followed.
func (r *reader) resource(call *tree.Node) *program.Resource {
	c, creates := r.names.classOf(call)
	if !creates || len(r.resources) == maxResources {
		return nil
	}
	arguments := r.arguments(call, c)
	name, options := cmp.Or(arguments.Field("resource_name"), arguments.Field("release_name")), arguments.Get("opts")
	properties := compose.With(compose.With(compose.With(arguments, nil, "resource_name"), nil, "release_name"), nil, "opts")
	if given := cmp.Or(arguments.Field("args"), arguments.Field("config")); given != nil {
		properties = given
	}
	if name == nil || properties.Type != model.Map || r.mayTransform(properties, options) {
		return nil
	}
	resource := &program.Resource{Name: identity(name).String(), Span: r.span(call), Options: camelCased(options), Provider: r.provider(options)}
	switch group, version, _ := strings.Cut(c.module, "/"); {
	case group == "helm":
		resource.Type, resource.Properties = "kubernetes:helm.sh/"+version+":"+c.name, withNullsUnknown(camelCased(properties))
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

// mayTransform reports whether a transformation, which can change anything, may apply to a resource.
func (r *reader) mayTransform(properties, options *model.Value) bool {
	return r.names.transformsAll || r.names.transforms && !options.Complete() ||
		slices.ContainsFunc(slices.Concat(properties.Fields(), options.Fields()), func(field *model.Value) bool { return isTransformation(field.Key) })
}

// identity tells two unknown values apart by how they are written.
func identity(value *model.Value) model.Text {
	if value.Str().Identified() {
		return value.Str()
	}
	return model.Hole(strings.Join(strings.Fields(value.Span.Printable()), " "))
}

// provider follows a resource with none of its own to its parent's.
func (r *reader) provider(options *model.Value) model.Text {
	given := identity(cmp.Or(options.Get("provider"), options.Get("parent")))
	if parent := r.byName[given]; parent != nil {
		return parent.Provider
	}
	return given
}

// withNullsUnknown is for a chart's values, where None removes a default or not by an option and the SDK's version.
func withNullsUnknown(values *model.Value) *model.Value {
	return values.Rewrite(func(v *model.Value) (*model.Value, bool) {
		if v.Type == model.Null {
			return model.Scalar(model.Hole(""), v.Span).Named(v.Key), false
		}
		return v, true
	})
}

// arguments returns those of a resource's constructor by name.
func (r *reader) arguments(call *tree.Node, c class) *model.Value {
	given := call.Kids[1:]
	count := slices.IndexFunc(given, func(n *tree.Node) bool { return n.Is(tree.Keyword) || n.Is(tree.Unary) })
	if count < 0 {
		count = len(given)
	}
	arguments := r.fields(call, given[count:])
	second := cmp.Or(map[class]string{{"yaml", "ConfigFile"}: "file", {"yaml", "ConfigGroup"}: "files", {"kustomize", "Directory"}: "directory"}[c], "args")
	for i, name := range []string{"resource_name", second, "opts"}[:min(count, 3)] {
		arguments.Items = append(arguments.Items, r.value(given[i]).Named(name))
	}
	return arguments
}
