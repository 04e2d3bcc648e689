package expr

import (
	"slices"

	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/rolllint/rolllint/analyzers/terraform/internal/value"
	"github.com/rolllint/rolllint/internal/model"
)

// collectionFunctions move values about without looking into them, so each keeps
// its place and its holes.
func collectionFunctions() map[string]builtin {
	return map[string]builtin{
		"coalesce":     {1, coalesce},
		"coalescelist": {1, coalesceList},
		"compact":      {1, compact},
		"concat":       {1, concat},
		"contains":     {2, contains},
		"distinct":     onSequence(func(elements []*value.Value) *value.Value { return value.OfList(value.Distinct(elements)) }),
		"element":      {2, element},
		"flatten":      {1, flatten},
		"keys":         onMap(func(keys, _ []*value.Value) []*value.Value { return keys }),
		"length":       {1, length},
		"lookup": {2, func(c call) *value.Value {
			return lookup(c.args[0], c.args[1], slices.Concat(c.args, []*value.Value{value.Failure()})[2])
		}},
		"merge":      {0, merge},
		"one":        {1, one},
		"reverse":    onSequence(reverse),
		"setproduct": {2, setProduct},
		"slice":      {3, slice},
		"tolist":     onSequence(value.OfList),
		"tomap":      {1, func(c call) *value.Value { return c.args[0] }},
		"toset":      onSequence(value.OfSet),
		"values":     onMap(func(_, values []*value.Value) []*value.Value { return values }),
		"zipmap":     {2, zipMap},
	}
}

func onSequence(f func([]*value.Value) *value.Value) builtin {
	return builtin{1, func(c call) *value.Value {
		switch v := c.args[0]; {
		case v.Kind == value.Null:
			return v
		case v.IsUnknown() || !c.afford(len(v.Elements)):
			return nil
		case !v.IsSequence():
			return value.Failure()
		default:
			return openIf(v.Open, f(v.Elements))
		}
	}}
}

func onMap(pick func(keys, values []*value.Value) []*value.Value) builtin {
	return builtin{1, func(c call) *value.Value {
		v := c.args[0]
		if v.IsUnknown() || !c.afford(len(v.Fields)) {
			return nil
		}
		if v.Kind != value.Map {
			return value.Failure()
		}
		return openIf(v.Open, value.OfList(pick(v.Entries())))
	}}
}

func openIf(open bool, collection *value.Value) *value.Value {
	if open {
		return collection.Opened(value.Hole(""))
	}
	return collection
}

func reverse(elements []*value.Value) *value.Value {
	elements = slices.Clone(elements)
	slices.Reverse(elements)
	return value.OfList(elements)
}

func isBlank(v *value.Value) bool {
	return v.Kind == value.Null || v.Kind == value.String && v.Text == ""
}

func coalesce(c call) *value.Value {
	candidates := slices.DeleteFunc(slices.Clone(c.args), isBlank)
	switch {
	case len(candidates) == 0:
		return value.Failure()
	case len(candidates) > 1 && candidates[0].IsUnknown():
		return nil
	}
	return candidates[0]
}

func coalesceList(c call) *value.Value {
	for _, list := range c.args {
		if len(list.Elements) > 0 {
			return list
		}
		if !list.Complete() {
			return nil
		}
	}
	return value.Failure()
}

// compact keeps an unknown element, which is nearly always meant to be there, and
// marks the list as open, so that neither its length nor its indexes are trusted.
func compact(c call) *value.Value {
	list := c.args[0]
	if !list.IsSequence() || !c.afford(len(list.Elements)) {
		return nil
	}
	kept := slices.DeleteFunc(slices.Clone(list.Elements), isBlank)
	return openIf(list.Open || slices.ContainsFunc(kept, (*value.Value).IsUnknown), value.OfList(kept))
}

func concat(c call) *value.Value {
	var elements []*value.Value
	open := false
	for _, list := range c.args {
		if !list.IsSequence() && !list.IsUnknown() {
			return value.Failure()
		}
		if !c.afford(len(list.Elements)) {
			return nil
		}
		elements, open = append(elements, list.Elements...), open || !list.Complete()
	}
	if open {
		return value.OfList(elements).Opened(value.Call("concat", c.args...))
	}
	return value.OfList(elements)
}

func contains(c call) *value.Value {
	list, found := c.args[0], model.No
	if !list.Complete() {
		found = model.Maybe
	}
	for _, element := range list.Elements {
		found = found.Or(value.Equal(element, c.args[1]))
	}
	if found == model.Maybe || !c.afford(len(list.Elements)/8) {
		return nil
	}
	return value.OfBool(found == model.Yes)
}

func element(c call) *value.Value {
	list := c.args[0]
	index, known := c.args[1].Int()
	switch count := len(list.Elements); {
	case !list.Complete() || !known:
		return nil
	case count == 0:
		return value.Failure()
	default:
		return list.Elements[(index%count+count)%count]
	}
}

func flatten(c call) *value.Value {
	var elements []*value.Value
	open := false
	var add func(*value.Value)
	add = func(v *value.Value) {
		switch {
		case v.IsSequence():
			open = open || v.Open
			for _, element := range v.Elements {
				add(element)
			}
		case v.IsUnknown() && v.Member == nil:
			open = true
		default:
			elements = append(elements, v)
		}
	}
	if add(c.args[0]); !c.afford(len(elements)) {
		return nil
	}
	if open {
		return value.OfList(elements).Opened(value.Call("flatten", c.args...))
	}
	return value.OfList(elements)
}

func length(c call) *value.Value {
	switch v := c.args[0]; {
	case !v.Complete() || !v.Text.Known() || v.Kind == value.Set && len(v.Elements) > 1 && !v.Known():
		return nil
	case v.Kind == value.String:
		return apply(stdlib.StrlenFunc, c.args)
	case v.IsScalar() || v.Kind == value.Null:
		return value.Failure()
	default:
		return value.OfInt(len(v.Elements) + len(v.Fields))
	}
}

func lookup(from, key, fallback *value.Value) *value.Value {
	if from.Kind != value.Map && !from.IsUnknown() {
		return value.Failure()
	}
	found := from.Index(key.Text)
	if _, written := from.Field(string(key.Text)); written || from.Member != nil && !found.IsUnknown() || failed(fallback) {
		return found
	}
	if failed(found) {
		return fallback
	}
	return value.Call("lookup", from, key, fallback)
}

// merge keeps the keys that are known. A later map that is not fully known may
// replace their values, which so become unknown.
func merge(c call) *value.Value {
	var fields []value.Field
	open := false
	for _, arg := range c.args {
		if arg.IsScalar() || arg.IsSequence() {
			return value.Failure()
		}
		if !c.afford(len(arg.Fields)) {
			return nil
		}
		if !arg.Complete() {
			open = true
			for i, field := range fields {
				fields[i].Value = lookup(arg, value.OfText(field.Key), field.Value).OrAt(field.Value.Span)
			}
		}
		fields = append(fields, arg.Fields...)
	}
	if open {
		return value.OfMap(fields).Opened(value.Call("merge", c.args...))
	}
	return value.OfMap(fields)
}

func one(c call) *value.Value {
	switch list := c.args[0]; {
	case !list.Complete():
		return nil
	case !list.IsSequence() || len(list.Elements) > 1:
		return value.Failure()
	case len(list.Elements) == 0:
		return value.Nothing()
	default:
		return list.Elements[0]
	}
}

func setProduct(c call) *value.Value {
	rows, sets := [][]*value.Value{nil}, false
	for _, arg := range c.args {
		if !arg.Complete() || !c.afford(len(rows)*len(arg.Elements)*len(c.args)) {
			return nil
		}
		sets = sets || arg.Kind == value.Set
		var longer [][]*value.Value
		for _, row := range rows {
			for _, element := range arg.Elements {
				longer = append(longer, append(slices.Clip(row), element))
			}
		}
		rows = longer
	}
	product := make([]*value.Value, len(rows))
	for i, row := range rows {
		product[i] = value.OfList(row)
	}
	if sets {
		return value.OfSet(product)
	}
	return value.OfList(product)
}

func slice(c call) *value.Value {
	list := c.args[0]
	start, startKnown := c.args[1].Int()
	end, endKnown := c.args[2].Int()
	if !list.Complete() || !startKnown || !endKnown {
		return nil
	}
	if start < 0 || start > end || end > len(list.Elements) {
		return value.Failure()
	}
	return value.OfList(list.Elements[start:end])
}

func zipMap(c call) *value.Value {
	keys, elements := c.args[0], c.args[1]
	if !keys.Complete() || !elements.Complete() || !c.afford(len(keys.Elements)) {
		return nil
	}
	if len(keys.Elements) != len(elements.Elements) {
		return value.Failure()
	}
	return mapOf(keys.Elements, elements.Elements, false)
}
