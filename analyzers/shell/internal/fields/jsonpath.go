package fields

import (
	"strconv"
	"strings"

	"k8s.io/client-go/util/jsonpath"

	"github.com/rolllint/rolllint/analyzers/shell/internal/value"
	"github.com/rolllint/rolllint/internal/model"
)

// JSONPath returns what a template prints of an object.
func JSONPath(object, template value.Value) value.Value {
	text := template.String()
	if !strings.Contains(text, "{") && text != "" {
		text = "{." + strings.TrimPrefix(text, ".") + "}"
	}
	if len(text) > maxProgram {
		return value.Unknown()
	}
	parsed, err := jsonpath.Parse("", text)
	if err != nil || template.Text.IsHole() {
		return value.Unknown()
	}
	p := program{template}
	scopes := []value.Value{object}
	var out []value.Value
	for _, node := range parsed.Root.Nodes {
		scope := scopes[len(scopes)-1]
		switch keyword(node) {
		case "range":
			scopes = append(scopes, p.follow(scope, node))
		case "end":
			scopes = scopes[:max(1, len(scopes)-1)]
		default:
			out = append(out, p.follow(scope, node))
		}
	}
	return value.Concat(out...)
}

func keyword(node jsonpath.Node) string {
	if list, ok := node.(*jsonpath.ListNode); ok && len(list.Nodes) > 0 {
		if identifier, ok := list.Nodes[0].(*jsonpath.IdentifierNode); ok {
			return identifier.Name
		}
	}
	return ""
}

func (p program) follow(from value.Value, node jsonpath.Node) value.Value {
	switch node := node.(type) {
	case *jsonpath.ListNode:
		for _, step := range node.Nodes {
			from = p.follow(from, step)
		}
	case *jsonpath.TextNode:
		return value.Of(model.Text(node.Text))
	case *jsonpath.IntNode:
		return value.OfInt(node.Value)
	case *jsonpath.BoolNode:
		return value.Of(model.Text(strconv.FormatBool(node.Value)))
	case *jsonpath.FieldNode:
		if node.Value != "" {
			return p.descend(from, node.Value)
		}
	case *jsonpath.ArrayNode:
		if node.Params[0].Known && node.Params[1].Derived {
			return p.descend(from, strconv.Itoa(node.Params[0].Value))
		}
		return p.descend(from, anyElement)
	case *jsonpath.WildcardNode, *jsonpath.RecursiveNode:
		return p.descend(from, anyElement)
	case *jsonpath.FilterNode:
		element := p.descend(from, anyElement)
		left := p.follow(element, node.Left)
		if node.Operator == "exists" {
			return narrow(element, p.holds(left))
		}
		return narrow(element, p.compare(node.Operator, left, p.follow(element, node.Right)))
	case *jsonpath.UnionNode:
		var parts []value.Value
		for _, member := range node.Nodes {
			parts = append(parts, p.follow(from, member))
		}
		return value.Join(parts, " ")
	}
	return from
}

// CustomColumns returns the row that "NAME:.path,…" prints of an object.
func CustomColumns(object, columns value.Value) value.Value {
	var cells []value.Value
	for _, column := range columns.Split(",") {
		_, path, _ := column.Cut(":")
		cells = append(cells, JSONPath(object, path))
	}
	return value.Join(cells, " ")
}
