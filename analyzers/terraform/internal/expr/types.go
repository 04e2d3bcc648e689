package expr

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/rolllint/rolllint/analyzers/terraform/internal/module"
	"github.com/rolllint/rolllint/analyzers/terraform/internal/value"
)

// Convert makes a value fit a variable's type, and fills in the defaults of
// optional attributes. It reads the type as it is written, so that those defaults
// keep their place. What does not fit is unknown.
func (s Scope) Convert(v *value.Value, constraint hclsyntax.Expression) *value.Value {
	if v.Kind == value.Null || v.IsUnknown() {
		return v
	}
	converted := v
	if call, ok := constraint.(*hclsyntax.FunctionCallExpr); ok && len(call.Args) > 0 {
		converted = s.convertCollection(v, call.Name, call.Args[0])
	}
	switch module.Dotted(constraint) {
	case "string":
		converted = v.AsString()
	case "number":
		converted = v.AsNumber()
	case "bool":
		converted = v.AsBool()
	}
	if failed(converted) {
		return value.Hole("").At(v.Span)
	}
	if v.Open && !converted.IsUnknown() {
		converted = converted.Opened(v)
	}
	return converted.OrAt(v.Span)
}

func (s Scope) convertCollection(v *value.Value, constructor string, inner hclsyntax.Expression) *value.Value {
	if constructor == "optional" {
		return s.Convert(v, inner)
	}
	if isMap := constructor == "map" || constructor == "object"; isMap != (v.Kind == value.Map) || v.IsScalar() {
		return value.Failure()
	}
	if attributes, ok := inner.(*hclsyntax.ObjectConsExpr); ok {
		return s.convertObject(v, attributes)
	}
	if constructor == "map" {
		fields := make([]value.Field, len(v.Fields))
		for i, field := range v.Fields {
			field.Value = s.Convert(field.Value, inner)
			fields[i] = field
		}
		return value.OfMap(fields)
	}
	elements := make([]*value.Value, len(v.Elements))
	for i, element := range v.Elements {
		constraint := inner
		if tuple, ok := inner.(*hclsyntax.TupleConsExpr); ok && i < len(tuple.Exprs) {
			constraint = tuple.Exprs[i]
		}
		elements[i] = s.Convert(element, constraint)
	}
	if constructor == "set" {
		return value.OfSet(elements)
	}
	return value.OfList(elements)
}

func (s Scope) convertObject(v *value.Value, attributes *hclsyntax.ObjectConsExpr) *value.Value {
	fields := make([]value.Field, len(attributes.Items))
	for i, item := range attributes.Items {
		name := module.KeyName(item.KeyExpr)
		field, given := v.Field(name)
		if !given {
			field = value.Field{Key: name, Value: lookup(v, value.OfText(name), value.Nothing())}
		}
		call, ok := item.ValueExpr.(*hclsyntax.FunctionCallExpr)
		if ok && call.Name == "optional" && len(call.Args) == 2 && field.Value.Kind == value.Null {
			field.Value = s.Declared(call.Args[1])
		}
		field.Value = s.Convert(field.Value, item.ValueExpr)
		fields[i] = field
	}
	return value.OfMap(fields)
}
