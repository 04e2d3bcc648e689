package pulumi

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rolllint/rolllint/analyzers/pulumi/internal/program"
	"github.com/rolllint/rolllint/internal/model"
)

// template is one stack of a program in YAML.
type template struct {
	project, body *model.Value
	stack         stack
	bindings      map[string]*binding
}

// resources returns those of other providers too, as they still carry order.
func (t *template) resources() []*program.Resource {
	var all []*program.Resource
	byName := map[string]*program.Resource{}
	for _, written := range t.body.Get("resources").Fields() {
		resource := &program.Resource{Name: written.Key, Span: written.At(), Written: written}
		all, byName[written.Key] = append(all, resource), resource
	}
	for _, resource := range all {
		written, properties := resource.Written, t.lookup(resource.Name)
		options := &binding{uses: slices.Clone(properties.uses)}
		resource.Properties, resource.Options = properties.value, t.evaluate(written.Get("options"), options)
		resource.Provider = model.Text(strings.Trim(string(written.Get("options", "provider").Str()), "${}"))
		if written.Get("get") == nil {
			resource.Type = string(written.Get("type").Str())
		}
		for _, name := range options.uses {
			resource.Uses = append(resource.Uses, byName[name])
		}
	}
	return all
}

// binding is a value, with the resources that it is made from.
type binding struct {
	value *model.Value
	uses  []string
	// size counts the values that references brought in.
	size int
}

var interpolation = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\$|\$\{([^{}]+)\}`) })

func unknown(identity string, at *model.Value) *model.Value {
	return model.Scalar(model.Hole(identity), at.Span)
}

// lookup evaluates a resource's properties, a variable or a setting, once.
func (t *template) lookup(name string) *binding {
	if b, started := t.bindings[name]; started {
		return b
	}
	// In a cycle, the value is still nil when it is asked for again.
	b := &binding{}
	t.bindings[name] = b
	if resource := t.body.Get("resources").Field(name); resource != nil {
		b.value = t.evaluate(resource.Get("properties"), b)
	} else if variable := t.body.Get("variables").Field(name); variable != nil {
		b.value = t.evaluate(variable, b)
	} else {
		b.value = t.setting(name)
	}
	return b
}

// setting returns a configuration value, and nil for one that is secret or not set.
func (t *template) setting(name string) *model.Value {
	declared := cmp.Or(t.project.Get("config").Field(name), t.body.Get("configuration").Field(name))
	value := cmp.Or(t.stack.config.Field(string(t.project.Get("name").Str())+":"+name), t.stack.config.Field(name),
		declared.Field("value"), declared.Field("default"))
	if value == nil && declared != nil && declared.Type != model.Map {
		value = declared
	}
	if value != nil && (value.Field("secure") != nil || declared.Field("secret").AsBool().Is(true)) {
		value.Span.Conceal()
		return nil
	}
	return value
}

// evaluate fills in the references of a value, and adds what they use to into.
func (t *template) evaluate(value *model.Value, into *binding) *model.Value {
	if value == nil {
		return nil
	}
	result := value.Named(value.Key)
	if value.Type == model.String && strings.Contains(string(value.Text), "${") {
		result = t.interpolate(value, into).Named(value.Key)
	} else if len(value.Items) > 0 {
		result.Items = make([]*model.Value, len(value.Items))
		for i, item := range value.Items {
			result.Items[i] = t.evaluate(item, into)
		}
		if function := value.Items[0]; len(value.Items) == 1 && strings.HasPrefix(strings.ToLower(function.Key), "fn::") {
			if strings.EqualFold(function.Key, "fn::secret") {
				function.Span.Conceal()
			}
			result = call(result).Named(value.Key)
		}
	}
	result.KeySpan = value.KeySpan
	return result
}

// call evaluates fn::join, and leaves an asset to its resource. The result of any other function is unknown.
func call(expression *model.Value) *model.Value {
	function := expression.Items[0]
	if strings.EqualFold(function.Key, "fn::fileAsset") {
		return expression
	}
	parts := function.Get("1").Elements()
	if !strings.EqualFold(function.Key, "fn::join") || len(parts) == 0 {
		return unknown("", expression)
	}
	var texts []string
	size := 0
	for _, part := range parts {
		texts = append(texts, string(part.Text))
		if size += len(part.Text) + len(function.Get("0").Str()); size > program.MaxText {
			return unknown("", expression)
		}
	}
	return model.Scalar(model.Text(strings.Join(texts, string(function.Get("0").Str()))), expression.Span)
}

func (t *template) interpolate(value *model.Value, into *binding) *model.Value {
	text := string(value.Text)
	if match := interpolation().FindStringSubmatch(text); match != nil && match[0] == text {
		return t.reference(match[1], value, into)
	}
	text = interpolation().ReplaceAllStringFunc(text, func(found string) string {
		if found == "$$" {
			return "$"
		}
		return string(t.reference(found[2:len(found)-1], value, into).Text)
	})
	if len(text) > program.MaxText {
		return unknown("", value)
	}
	return model.Scalar(model.Text(text), value.Span)
}

// reference follows an expression such as "space.metadata.name", written at a value.
func (t *template) reference(expression string, at *model.Value, into *binding) *model.Value {
	steps := strings.FieldsFunc(expression, func(r rune) bool { return strings.ContainsRune(`.[]" `, r) })
	if len(steps) == 0 {
		return unknown("", at)
	}
	b := t.lookup(steps[0])
	uses := b.uses
	if t.body.Get("resources").Field(steps[0]) != nil {
		uses = steps[:1]
	}
	for _, name := range uses {
		if !slices.Contains(into.uses, name) {
			into.uses = append(into.uses, name)
		}
	}
	found := b.value.Get(steps[1:]...)
	if found == nil || b.size > program.MaxValues {
		return unknown(expression, at)
	}
	if len(found.Items) > 0 {
		into.size += b.size + len(found.Items)
	}
	return found
}
