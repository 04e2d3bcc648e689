// Package python finds the Kubernetes resources that a Pulumi program in Python creates
// at the top level of its main module.
//
// It follows no branch, loop or call. A name has a value only if one statement gives it
// that value and nothing can change it, so all that is known holds on every run.
package python

import (
	"slices"

	"github.com/rolllint/rolllint/analyzers/internal/tree"
	"github.com/rolllint/rolllint/analyzers/pulumi/internal/program"
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/source"
)

// Package is the name under which programs import the Kubernetes provider.
const Package = "pulumi_kubernetes"

const maxResources = 2000

// Read returns the resources of a module, and the calls that create one which it could not follow.
func Read(file *source.File, module *tree.Node) (resources []*program.Resource, unread []source.Span) {
	r := &reader{
		file: file, names: indexNames(module), bindings: map[string]binding{}, byName: map[model.Text]*program.Resource{},
		uses: map[string][]*program.Resource{}, read: map[*tree.Node]bool{},
	}
	r.block(module, false)
	module.Walk(func(n *tree.Node) bool {
		if _, creates := r.names.classOf(n); creates && !r.read[n] {
			unread = append(unread, r.span(n))
		}
		return true
	})
	return r.resources, unread
}

// reader goes through a module's statements once, in order.
type reader struct {
	file     *source.File
	names    names
	bindings map[string]binding
	// byName holds each resource under the hole that stands for its variable.
	byName map[model.Text]*program.Resource
	// uses holds the resources that each name may have been made from.
	uses      map[string][]*program.Resource
	resources []*program.Resource
	read      map[*tree.Node]bool
	// size counts the values that names have brought into the current statement.
	size int
}

// binding is what a name stands for: a resource, or a value that holds size others.
type binding struct {
	resource *program.Resource
	value    *model.Value
	size     int
}

func (r *reader) span(n *tree.Node) source.Span { return r.file.Span(n.Start, n.End) }

func (r *reader) block(block *tree.Node, conditional bool) {
	for _, statement := range block.Kids {
		switch {
		case statement == nil:
		case statement.Is(tree.For):
			r.derive(targets(statement.Kid(0)), r.usedBy(statement.Kid(1)))
			r.block(&tree.Node{Kids: statement.Kids[2:]}, true)
		case slices.Contains([]tree.Kind{tree.If, tree.While, tree.Try, tree.With, tree.List}, statement.Kind):
			r.block(statement, true)
		case statement.Is(tree.Block):
			r.block(statement, conditional)
		default:
			r.statement(statement, conditional)
		}
	}
}

func (r *reader) statement(statement *tree.Node, conditional bool) {
	r.size = 0
	assigned, expression := assignment(statement)
	uses := r.usedBy(statement)
	var b binding
	if b.resource = r.resource(expression); b.resource != nil {
		b.resource.Uses, b.resource.Conditional = r.usedBy(expression), conditional
		r.resources, r.read[expression] = append(r.resources, b.resource), true
		uses = []*program.Resource{b.resource}
	} else if len(assigned) > 0 {
		b.value = r.value(expression)
		b.size = r.size
	}
	for _, target := range assigned {
		if target.Is(tree.Name) && r.names.isSteady(target.Text, b.value) {
			r.bindings[target.Text], r.byName[model.Hole(target.Text)] = b, b.resource
		}
	}
	r.derive(touched(statement), uses)
}

// usedBy returns the resources behind the names in some code. Pulumi orders by these, as
// an output carries its resource through whatever is computed from it.
func (r *reader) usedBy(code *tree.Node) []*program.Resource {
	var uses []*program.Resource
	for _, name := range mentioned(code) {
		uses = union(uses, r.uses[name])
	}
	return uses
}

func (r *reader) derive(names []string, uses []*program.Resource) {
	for _, name := range names {
		// A module's function is called as a method is, and keeps nothing.
		if r.names.imports[name] == "" || r.names.bound[name] > 0 {
			r.uses[name] = union(r.uses[name], uses)
		}
	}
}

func union(a, b []*program.Resource) []*program.Resource {
	if len(a) == 0 {
		return b
	}
	all := slices.Concat(a, b)
	slices.SortFunc(all, func(x, y *program.Resource) int { return x.Span.Compare(y.Span) })
	return slices.Compact(all)
}
