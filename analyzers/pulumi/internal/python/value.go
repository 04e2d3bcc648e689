package python

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/rolllint/rolllint/analyzers/internal/compose"
	"github.com/rolllint/rolllint/analyzers/internal/tree"
	"github.com/rolllint/rolllint/analyzers/pulumi/internal/program"
	"github.com/rolllint/rolllint/internal/model"
)

// value evaluates an expression. The fields of a map keep the names that Python gives them.
func (r *reader) value(n *tree.Node) *model.Value {
	literal := &model.Value{Text: model.Text(n.Text), Span: r.span(n)}
	switch n.Kind {
	case tree.String:
		literal.Type = model.String
		return literal
	case tree.Number:
		if number, err := strconv.ParseInt(n.Text, 0, 64); err == nil {
			literal.Type, literal.Text = model.Number, model.Text(strconv.FormatInt(number, 10))
			return literal
		}
	case tree.Constant:
		if literal.Type = model.Bool; n.Text == "null" {
			literal.Type, literal.Text = model.Null, ""
		}
		return literal
	case tree.Name, tree.Attribute, tree.Index:
		return r.reference(n)
	case tree.Format:
		return r.format(n)
	case tree.Binary:
		if n.Text == "+" {
			return r.sum(n)
		}
	case tree.List:
		return r.list(n)
	case tree.Map:
		return r.fields(n, n.Kids)
	case tree.Call:
		return r.call(n)
	}
	return r.unknown(n)
}

func (r *reader) unknown(n *tree.Node) *model.Value { return model.Scalar(model.Hole(""), r.span(n)) }

// reference follows a name, and the attributes and keys after it.
func (r *reader) reference(n *tree.Node) *model.Value {
	var path []string
	root := n
	for ; !root.Is(tree.Name); root = root.Kid(0) {
		switch key := root.Kid(1); {
		case root.Is(tree.Attribute):
			path = append(path, root.Text)
		case root.Is(tree.Index) && (key.Is(tree.String) || key.Is(tree.Number)):
			path = append(path, key.Text)
		default:
			return r.unknown(n)
		}
	}
	slices.Reverse(path)
	b := r.bindings[root.Text]
	if b.resource != nil && slices.Equal(path, []string{"metadata", "name"}) {
		return cmp.Or(b.resource.Properties.Get(path...), model.Scalar(model.Hole(b.resource.Name+".metadata.name"), r.span(n)))
	}
	if found := b.value.Get(path...); found != nil && found.Text != model.Hole("") && r.size+b.size <= program.MaxValues {
		r.size += b.size
		return found
	}
	if b.value != nil && b.value.Type == model.Null && len(path) == 0 {
		return b.value
	}
	if r.names.bound[root.Text] > 1 {
		return r.unknown(n)
	}
	return model.Scalar(model.Hole(strings.Join(append([]string{root.Text}, path...), ".")), r.span(n))
}

func (r *reader) format(n *tree.Node) *model.Value {
	var text model.Text
	for _, part := range n.Kids {
		value := r.value(part)
		// A conversion or a format follows a field's value, and the tree has neither.
		isPlain := part.Is(tree.String) || strings.HasPrefix(r.file.Text[part.End:], "}")
		if !isPlain || value.Type != model.String && value.Type != model.Number && value.Type != model.Opaque {
			value = r.unknown(part)
		}
		if text += value.Text; len(text) > program.MaxText {
			return r.unknown(n)
		}
	}
	return model.Scalar(text, r.span(n))
}

func (r *reader) sum(n *tree.Node) *model.Value {
	left, right := r.value(n.Kid(0)), r.value(n.Kid(1))
	isText := left.Type == model.String || right.Type == model.String
	if !isText || len(left.Text)+len(right.Text) > program.MaxText {
		return r.unknown(n)
	}
	return model.Scalar(left.Text+right.Text, r.span(n))
}

func (r *reader) list(n *tree.Node) *model.Value {
	list := compose.List(r.span(n))
	for _, element := range n.Kids {
		if !element.Is(tree.Unary) || element.Text != "*" {
			list.Items = append(list.Items, r.value(element).Named(""))
			continue
		}
		more := r.value(element.Kid(0))
		list.Items, list.Open = append(list.Items, more.Elements()...), list.Open || more.Type != model.List || more.Open
	}
	r.size += len(list.Items)
	return list
}

// fields evaluates the entries of a dict, or the keywords of a call. A keyword of None is as good as none.
func (r *reader) fields(n *tree.Node, entries []*tree.Node) *model.Value {
	fields := compose.Map(r.span(n))
	for _, entry := range entries {
		written := r.entry(entry)
		if !written.Complete() {
			// It may replace any field before it.
			fields.Items, fields.Open = nil, true
		}
		fields.Items = append(fields.Items, written.Fields()...)
	}
	last := map[string]*model.Value{}
	for _, field := range fields.Items {
		last[field.Key] = field
	}
	fields.Items = slices.DeleteFunc(fields.Items, func(field *model.Value) bool {
		return last[field.Key] != field || field.Type == model.Null && n.Is(tree.Call)
	})
	r.size += len(fields.Items)
	return fields
}

// entry returns the fields that one entry adds.
func (r *reader) entry(n *tree.Node) *model.Value {
	var field *model.Value
	switch {
	case n.Is(tree.Keyword):
		field = r.value(n.Kid(0)).Named(n.Text)
		field.KeySpan = r.file.Span(n.Start, n.Start+len(n.Text))
	case n.Is(tree.Pair):
		key := r.value(n.Kid(0))
		if key.Type != model.String || !key.Text.Known() {
			return r.unknown(n)
		}
		field = r.value(n.Kid(1)).Named(string(key.Text))
		field.KeySpan = r.span(n.Kid(0))
	case n.Is(tree.Unary) && n.Text == "**":
		unpacked := *r.value(n.Kid(0))
		unpacked.Items = slices.Clone(unpacked.Items)
		for i, item := range unpacked.Items {
			unpacked.Items[i] = item.Named(item.Key)
		}
		return &unpacked
	default:
		return r.unknown(n)
	}
	return compose.Map(r.span(n), field)
}

// call evaluates Pulumi's own classes of inputs. The result of any other call is unknown.
func (r *reader) call(n *tree.Node) *model.Value {
	function := r.names.path(n.Kid(0))
	switch {
	case function == "pulumi.FileAsset" && len(n.Kids) == 2:
		return compose.Map(r.span(n), r.value(n.Kid(1)).Named("fn::fileAsset"))
	case function == "pulumi.ResourceOptions", function == "pulumi.CustomTimeouts", strings.HasPrefix(function, Package+".") && isInputClass(function):
		return r.fields(n, n.Kids[1:])
	}
	return r.unknown(n)
}

func isInputClass(name string) bool {
	return strings.HasSuffix(name, "Args") || strings.HasSuffix(name, "ArgsDict") || strings.HasSuffix(name, "Opts")
}
