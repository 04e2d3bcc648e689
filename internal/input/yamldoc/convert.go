package yamldoc

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/source"
)

// converter turns the library's nodes, which know only where they start, into values.
type converter struct {
	text  source.Excerpt
	lines []int
	// last is where the latest node starts, so that a long line is walked once.
	last    struct{ line, column, offset int }
	anchors map[*yaml.Node]anchored
	// count is the number of values so far with aliases expanded, and aliased is
	// the part of it that aliases added.
	count, aliased int
	err            *Error
}

type anchored struct {
	value *model.Value
	size  int
}

// convert returns the value and the offset at which the node's own text ends.
func (c *converter) convert(node *yaml.Node, depth int) (*model.Value, int) {
	start := c.offset(node)
	if depth > MaxDepth {
		return c.fail(start, tooDeep)
	}
	if node.Kind == yaml.AliasNode {
		return c.alias(node, start)
	}
	start = skipProperties(c.text.Text, start)
	before := c.count
	c.count++
	value, end := &model.Value{}, start
	switch node.Kind {
	case yaml.MappingNode:
		value.Type = model.Map
		value.Items, end = c.fields(node, start, depth)
	case yaml.SequenceNode:
		value.Type, value.Items = model.List, make([]*model.Value, len(node.Content))
		for i, child := range node.Content {
			value.Items[i], end = c.convert(child, depth+1)
		}
	default:
		value.Type, value.Text = scalar(node)
		if node.Value == "" && value.Type == model.Null {
			start = c.offset(node)
		}
		end = scalarEnd(c.text.Text, start, node)
	}
	if node.Style&yaml.FlowStyle != 0 && start < len(c.text.Text) && strings.IndexByte("[{", c.text.Text[start]) >= 0 {
		end = flowEnd(c.text.Text, max(end, start+1))
	}
	value.Span = c.text.Locate(start, max(start, end))
	if node.Anchor != "" {
		if c.anchors == nil {
			c.anchors = map[*yaml.Node]anchored{}
		}
		c.anchors[node] = anchored{value, c.count - before}
	}
	return value, end
}

func (c *converter) alias(node *yaml.Node, start int) (*model.Value, int) {
	target, done := c.anchors[node.Alias]
	if !done {
		return c.fail(start, "the anchor contains itself")
	}
	c.count += target.size
	if c.aliased += target.size; c.aliased > MaxAliased {
		return c.fail(start, fmt.Sprintf("aliases expand to more than the limit of %d values", MaxAliased))
	}
	value := target.value.Named("")
	value.KeySpan, value.Overrides = source.Span{}, false
	return value, min(start+1+len(node.Value), len(c.text.Text))
}

// fields converts a mapping. The last of two equal keys wins, and a written key
// wins over a merged one.
func (c *converter) fields(node *yaml.Node, end, depth int) ([]*model.Value, int) {
	fields := make([]*model.Value, 0, len(node.Content)/2)
	var merged []*model.Value
	for pair := range slices.Chunk(node.Content, 2) {
		key, keySpan := c.key(pair[0], depth)
		var field *model.Value
		field, end = c.convert(pair[1], depth+1)
		if pair[0].Tag == "!!merge" {
			merged = append(merged, field.Fields()...)
			for _, item := range field.Elements() {
				merged = append(merged, item.Fields()...)
			}
			continue
		}
		field.Key, field.KeySpan = key, keySpan
		fields = append(fields, field)
	}
	return distinct(fields, merged), end
}

func (c *converter) key(node *yaml.Node, depth int) (string, source.Span) {
	if node.Kind == yaml.ScalarNode && node.Anchor == "" {
		start := c.offset(node)
		return node.Value, c.text.Locate(start, scalarEnd(c.text.Text, start, node))
	}
	key, _ := c.convert(node, depth+1)
	return string(key.Text), key.Span
}

func distinct(written, merged []*model.Value) []*model.Value {
	index := make(map[string]int)
	fields := written[:0]
	for _, field := range written {
		if i, repeated := index[field.Key]; repeated {
			lost := fields[i]
			field.Overrides = lost.Overrides || loses(lost, field)
			fields[i], field.Repeats = field, true
			continue
		}
		index[field.Key] = len(fields)
		fields = append(fields, field)
	}
	for _, field := range merged {
		if _, taken := index[field.Key]; !taken {
			index[field.Key] = len(fields)
			fields = append(fields, field)
		}
	}
	return fields
}

// maxCompared bounds the pairs of elements that loses looks at.
const maxCompared = 10_000

// loses reports whether an earlier value says something that a later one does not.
func loses(earlier, later *model.Value) bool {
	if earlier.Type == model.Map && later.Type == model.Map {
		return slices.ContainsFunc(earlier.Items, func(field *model.Value) bool {
			kept := later.Field(field.Key)
			return kept == nil || loses(field, kept)
		})
	}
	if earlier.Type == model.List && later.Type == model.List && len(earlier.Items)*len(later.Items) <= maxCompared {
		return slices.ContainsFunc(earlier.Items, func(item *model.Value) bool { return !slices.ContainsFunc(later.Items, item.Same) })
	}
	return (earlier.Text != "" || len(earlier.Items) > 0) && !earlier.Same(later)
}

func (c *converter) fail(offset int, cause string) (*model.Value, int) {
	if c.err == nil {
		c.err = &Error{Span: c.text.Locate(offset, offset), Cause: cause, Document: c.text.Text}
	}
	return &model.Value{Type: model.Null}, offset
}

func (c *converter) offset(node *yaml.Node) int {
	if node.Line != c.last.line || node.Column < c.last.column {
		c.last.line, c.last.column = node.Line, 1
		c.last.offset = c.lines[min(max(node.Line, 1), len(c.lines))-1]
	}
	for ; c.last.column < node.Column; c.last.column++ {
		_, width := utf8.DecodeRuneInString(c.text.Text[c.last.offset:])
		c.last.offset += width
	}
	return c.last.offset
}

// scalar reads a scalar by the rules of YAML 1.1, which Kubernetes follows.
func scalar(node *yaml.Node) (model.Type, model.Text) {
	text := model.Text(node.Value)
	if node.Style == 0 {
		switch node.Value {
		case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON":
			return model.Bool, "true"
		case "n", "N", "no", "No", "NO", "off", "Off", "OFF":
			return model.Bool, "false"
		}
	}
	switch node.Tag {
	case "!!null":
		return model.Null, ""
	case "!!bool":
		return model.Bool, model.Text(strings.ToLower(node.Value))
	case "!!int":
		if number, err := strconv.ParseInt(strings.ReplaceAll(node.Value, "_", ""), 0, 64); err == nil {
			text = model.Text(strconv.FormatInt(number, 10))
		}
		return model.Number, text
	case "!!float":
		return model.Number, text
	}
	if text.IsHole() {
		return model.Opaque, text
	}
	return model.String, text
}
