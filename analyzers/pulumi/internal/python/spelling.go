package python

import (
	"reflect"
	"slices"
	"strings"

	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/rolllint/rolllint/analyzers/internal/compose"
	"github.com/rolllint/rolllint/internal/model"
)

// Pulumi's Python SDK, from 3.0, renames the keys of a dict by the type of the input that it is
// given for. The keys of a plain map, such as labels or a custom resource's spec, stay as they are.

// builtIn spells an object's fields as the API does. Of a kind with no Go type here, only the metadata is kept.
func builtIn(properties *model.Value, kind schema.GroupVersionKind) *model.Value {
	object, err := scheme.Scheme.New(kind)
	if err != nil {
		return spelled(properties, reflect.TypeFor[meta.PartialObjectMetadata]())
	}
	return spelled(properties, reflect.TypeOf(object))
}

func customResource(properties *model.Value) *model.Value {
	known := spelled(compose.With(properties, nil, "spec"), reflect.TypeFor[meta.PartialObjectMetadata]())
	return compose.With(known, properties.Field("spec"), "spec")
}

// spelled leaves a map open in place of a field that the type lacks, as the provider may know it.
func spelled(value *model.Value, t reflect.Type) *model.Value {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	result := *value
	result.Items = nil
	for _, item := range value.Items {
		if item.Type == model.Null {
			continue
		}
		switch t.Kind() {
		case reflect.Slice, reflect.Map:
			result.Items = append(result.Items, spelled(item, t.Elem()))
		case reflect.Struct:
			if name, inner := fieldOf(t, strings.ReplaceAll(item.Key, "_", "")); inner != nil {
				result.Items = append(result.Items, spelled(item, inner).Named(name))
			} else {
				result.Open = true
			}
		default:
			return value
		}
	}
	return &result
}

func fieldOf(t reflect.Type, loose string) (string, reflect.Type) {
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		// The fields of an object's metadata are visible too, but are not its own.
		if owner := t.Field(field.Index[0]); name != "" && strings.EqualFold(name, loose) && (len(field.Index) == 1 || owner.Name != "ObjectMeta") {
			return name, field.Type
		}
	}
	return "", nil
}

// camelCased renames the keywords of a class that is Pulumi's own, and no kind of the API.
func camelCased(keywords *model.Value) *model.Value {
	if keywords == nil || keywords.Type != model.Map {
		return keywords
	}
	result := *keywords
	result.Items = slices.Clone(keywords.Items)
	for i, field := range result.Items {
		words := strings.FieldsFunc(field.Key, func(r rune) bool { return r == '_' })
		for at := 1; at < len(words); at++ {
			words[at] = strings.ToUpper(words[at][:1]) + words[at][1:]
		}
		result.Items[i] = field.Named(strings.Join(words, ""))
	}
	return &result
}
