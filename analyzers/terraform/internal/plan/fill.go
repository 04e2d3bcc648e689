package plan

import (
	"slices"

	"github.com/rolllint/rolllint/analyzers/terraform/internal/value"
)

// Fill replaces the unknown parts of a written value with what the plan knows of
// them. It adds nothing that is not written, as a plan does not tell the
// provider's defaults from the author's choices. planned may be nil.
func Fill(written, planned *value.Value) *value.Value {
	switch {
	case planned == nil || planned.IsUnknown() || written.Known():
		return written
	case written.Kind == value.Map && planned.Kind == value.Map:
		return fillMap(written, planned)
	case written.Kind == value.List && !written.Open && len(written.Elements) == len(planned.Elements):
		elements := make([]*value.Value, len(written.Elements))
		for i, element := range written.Elements {
			elements[i] = Fill(element, planned.Elements[i])
		}
		return value.OfList(elements).At(written.Span)
	}
	return planned.At(written.Span)
}

func fillMap(written, planned *value.Value) *value.Value {
	var fields []value.Field
	open := written.Open || slices.ContainsFunc(written.Fields, func(field value.Field) bool { return !value.OfText(field.Key).Known() })
	if open {
		fields = slices.Clone(planned.Fields)
	}
	for _, field := range written.Fields {
		if counterpart, found := planned.Field(field.Key); found || !open {
			field.Value = Fill(field.Value, counterpart.Value)
			fields = append(fields, field)
		}
	}
	return value.OfMap(fields).At(written.Span)
}

// AddDynamicBlocks adds the nested blocks that a resource has in the plan, but not
// in the plan's copy of its configuration, which leaves out dynamic blocks.
func AddDynamicBlocks(written, planned *value.Value) *value.Value {
	if planned == nil || written.Kind != planned.Kind || written.Kind != value.List && written.Kind != value.Map {
		return written
	}
	if written.Kind == value.List {
		if len(written.Elements) != len(planned.Elements) {
			return planned.At(written.Span)
		}
		elements := make([]*value.Value, len(written.Elements))
		for i, element := range written.Elements {
			elements[i] = AddDynamicBlocks(element, planned.Elements[i])
		}
		return value.OfList(elements).At(written.Span)
	}
	fields := slices.Clone(written.Fields)
	for _, field := range planned.Fields {
		if own, found := written.Field(field.Key); found {
			own.Value = AddDynamicBlocks(own.Value, field.Value)
			fields = append(fields, own)
		} else if len(field.Value.Elements) > 0 && field.Value.Elements[0].Kind == value.Map {
			fields = append(fields, field)
		}
	}
	return value.OfMap(fields).At(written.Span)
}
