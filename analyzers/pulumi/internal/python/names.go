package python

import (
	"slices"
	"strings"

	"github.com/rolllint/rolllint/analyzers/internal/tree"
	"github.com/rolllint/rolllint/internal/model"
)

// names is what a whole module does with its global names.
type names struct {
	// imports holds the dotted path behind each imported name.
	imports map[string]string
	// bound counts the statements that assign to a name.
	bound map[string]int
	// changed holds the names whose list or dict may be changed in place.
	changed map[string]bool
	// transforms says that some resource has a transformation, and transformsAll that the whole stack has.
	transforms, transformsAll bool
}

func indexNames(module *tree.Node) names {
	n := names{imports: map[string]string{}, bound: map[string]int{}, changed: map[string]bool{}}
	var assignments []*tree.Node
	module.Walk(func(node *tree.Node) bool {
		switch node.Kind {
		case tree.Import:
			n.addImports(node)
		case tree.Assign, tree.Variable, tree.For:
			assignments = append(assignments, node)
			for _, name := range bound(node) {
				n.bound[name]++
			}
		case tree.Function, tree.Class:
			n.change(mentioned(node))
		}
		return !node.Is(tree.Function) && !node.Is(tree.Class)
	})
	module.Walk(func(node *tree.Node) bool {
		switch node.Kind {
		case tree.Import:
			n.addImports(node)
		case tree.Keyword:
			n.transforms = n.transforms || isTransformation(node.Text)
		case tree.Assign:
			n.change(changedBy(node))
		case tree.Call:
			function := n.path(node.Kid(0))
			n.transformsAll = n.transformsAll || strings.HasPrefix(function, "pulumi.runtime.register_") && strings.Contains(function, "transform")
			if !strings.HasPrefix(function, "pulumi") {
				n.change(mentioned(node))
			}
		case tree.Other:
			n.change(mentioned(node))
			if node.Text == "global" {
				for _, name := range mentioned(node) {
					n.bound[name]++
				}
			}
		}
		return true
	})
	// A change through one name reaches what it was made from. Values flow down the file, so one pass up finds them all.
	for _, node := range slices.Backward(assignments) {
		from := node.Kid(len(node.Kids) - 1)
		if node.Is(tree.For) {
			from = node.Kid(1)
		}
		if _, creates := n.classOf(from); !creates && slices.ContainsFunc(touched(node), func(name string) bool { return n.changed[name] }) {
			n.change(mentioned(from))
		}
	}
	return n
}

func (n names) change(changed []string) {
	for _, name := range changed {
		n.changed[name] = true
	}
}

func (n names) addImports(statement *tree.Node) {
	for _, imported := range statement.Kids {
		original := imported.Kid(0).Text
		switch root, _, _ := strings.Cut(original, "."); {
		case statement.Text != "":
			n.imports[imported.Text] = statement.Text + "." + original
		case imported.Text == original:
			n.imports[root] = root
		default:
			n.imports[imported.Text] = original
		}
	}
}

// path returns the dotted path of something imported, or else "".
func (n names) path(node *tree.Node) string {
	if node.Is(tree.Name) && n.bound[node.Text] == 0 {
		return n.imports[node.Text]
	}
	if node.Is(tree.Attribute) {
		if owner := n.path(node.Kid(0)); owner != "" {
			return owner + "." + node.Text
		}
	}
	return ""
}

// isSteady reports whether a name has a value wherever it is used.
func (n names) isSteady(name string, value *model.Value) bool {
	canChange := value != nil && (value.Type == model.Map || value.Type == model.List)
	return n.bound[name] == 1 && n.imports[name] == "" && (!canChange || !n.changed[name])
}

// assignment splits a statement into its targets, if any, and its value.
func assignment(statement *tree.Node) (targets []*tree.Node, value *tree.Node) {
	last := len(statement.Kids) - 1
	switch {
	case statement.Is(tree.Variable) && statement.Kid(1) != nil:
		return []*tree.Node{{Kind: tree.Name, Text: statement.Text}}, statement.Kid(1)
	case statement.Is(tree.Assign) && statement.Text == "" && statement.Kid(last) != nil:
		return statement.Kids[:last], statement.Kid(last)
	}
	return nil, statement
}

// bound returns the names that a statement assigns to.
func bound(statement *tree.Node) []string {
	switch statement.Kind {
	case tree.Variable, tree.Function, tree.Class:
		return []string{statement.Text}
	case tree.For:
		return targets(statement.Kid(0))
	case tree.Assign:
		return targets(statement.Kids[:len(statement.Kids)-1]...)
	}
	return nil
}

func targets(written ...*tree.Node) []string {
	var found []string
	for _, target := range written {
		target.Walk(func(n *tree.Node) bool {
			if n.Is(tree.Name) {
				found = append(found, n.Text)
			}
			return n.Is(tree.List) || n.Is(tree.Unary)
		})
	}
	return found
}

// changedBy returns the names whose value a statement changes in place: by an item's assignment, an update or a method.
func changedBy(statement *tree.Node) []string {
	var found []string
	for i, part := range statement.Kids {
		isTarget := statement.Is(tree.Assign) && i < len(statement.Kids)-1 && (!part.Is(tree.Name) || statement.Text != "")
		if !isTarget && (!statement.Is(tree.Call) || i > 0) {
			continue
		}
		for part.Is(tree.Attribute) || part.Is(tree.Index) {
			part = part.Kid(0)
		}
		found = append(found, targets(part)...)
	}
	return found
}

// touched returns the names that a statement may put a value in.
func touched(statement *tree.Node) []string { return append(bound(statement), changedBy(statement)...) }

func isTransformation(keyword string) bool {
	return keyword == "transformations" || keyword == "transforms"
}

func mentioned(code *tree.Node) []string {
	var found []string
	code.Walk(func(n *tree.Node) bool {
		if n.Is(tree.Name) {
			found = append(found, n.Text)
		}
		return true
	})
	slices.Sort(found)
	return slices.Compact(found)
}
