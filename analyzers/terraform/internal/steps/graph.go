// Package steps turns a root module into a unit: a step for each resource that
// matters, ordered as Terraform orders them.
package steps

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/rolllint/rolllint/analyzers/terraform/internal/hcledit"
	"github.com/rolllint/rolllint/analyzers/terraform/internal/instance"
	"github.com/rolllint/rolllint/analyzers/terraform/internal/module"
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/source"
)

// builder follows Terraform's graph, in which locals, variables, outputs and data
// sources are nodes too. Each node is reduced to at most one step that is done
// when all that the node needs is done, so the unit is no larger than the graph.
type builder struct {
	root      *instance.Root
	top       *instance.Module
	unit      *model.Unit
	providers *providers
	imported  map[string]bool

	made   []made
	owners *hcledit.Owners

	origins    map[node]origin
	vertices   map[node]*vertex
	references map[hclsyntax.Node][]module.Reference
}

// vertex holds the steps with which a node ends. They are joined into one only
// when something follows them, so that every join has a dependent.
type vertex struct {
	title string
	span  source.Span
	last  []*model.Step
}

// node names a vertex of the graph. The zero reference is the start of the module.
type node struct {
	module    *instance.Module
	reference module.Reference
}

// Wanted reports whether a root holds anything that could deploy to a cluster, or makes one.
func Wanted(root *instance.Root) bool { return deploys(root) || makesCluster(root) || forgets(root) }

func deploys(root *instance.Root) bool {
	return root.HidesDeploy || slices.ContainsFunc(root.Configs, func(config *module.Module) bool {
		return slices.ContainsFunc(config.Resources, func(block *hclsyntax.Block) bool {
			return readerOf(block.Labels[0]) != nil && block.Labels[0] != sleepType || slices.ContainsFunc(provisioners(block), isLocal)
		})
	})
}

// Build returns the unit of a root module.
func Build(root *instance.Root) *model.Unit {
	b := &builder{
		root: root, top: root.Top(), unit: &model.Unit{Path: root.Dir}, imported: imports(root.Config),
		origins: map[node]origin{}, vertices: map[node]*vertex{}, references: map[hclsyntax.Node][]module.Reference{},
	}
	b.providers, b.owners = newProviders(root, b.top), &hcledit.Owners{Unit: b.unit}
	b.contents(b.top)
	if at := slices.IndexFunc(b.unit.Moves, func(move model.Move) bool { return move.To == "" }); at >= 0 && len(b.unit.Steps) == 0 {
		// With no step the unit would be dropped, and with it the block that saves the last object.
		b.unit.Add(&model.Step{Title: "removed " + b.unit.Moves[at].From, Span: b.unit.Moves[at].Span})
	}
	b.describeCluster()
	if !deploys(root) && !forgets(root) {
		return &model.Unit{Path: root.Dir, Surroundings: b.unit.Surroundings}
	}
	b.unit.Defaults = root.Defaults
	// What is broken or past a limit is a finding already, so these gaps give no reason.
	if root.Stopped() {
		b.unit.Hide(nil, model.Gap{Cause: model.PastLimit, Span: root.Pass.Repo.Unread(root.Dir)})
	}
	for _, config := range root.Configs {
		if config.Broken {
			b.unit.Hide(nil, model.Gap{Cause: model.Unreadable, Name: model.Text(config.Dir), Span: root.Pass.Repo.Unread(config.Dir)})
		}
	}
	return b.unit
}

// imports returns the resources that import blocks name, without instance keys.
func imports(config *module.Module) map[string]bool {
	imported := map[string]bool{}
	for _, block := range config.Imports {
		if to := block.Body.Attributes["to"]; to != nil {
			imported[module.Dotted(to.Expr)] = true
		}
	}
	return imported
}

// contents adds the steps of a module, and returns them.
func (b *builder) contents(m *instance.Module) []*model.Step {
	b.unit.Moves = append(b.unit.Moves, moves(m)...)
	b.noteExisting(m)
	var all []*model.Step
	for _, block := range slices.Concat(m.Config.Resources, m.Config.Calls) {
		if readerOf(block.Labels[0]) == nil {
			b.noteMaker(m, block)
		}
		all = append(all, b.vertex(m, module.Reference{Symbol: module.SymbolOf(block)}).last...)
		if m.Forget() {
			clear(b.references)
		}
	}
	return all
}

// done returns the step after which what a reference names is ready, or nil if
// that needs nothing of interest.
func (b *builder) done(m *instance.Module, reference module.Reference) *model.Step {
	v := b.vertex(m, reference)
	if len(v.last) > 1 {
		v.last = []*model.Step{b.unit.Add(&model.Step{Title: v.title, Span: v.span, Position: model.Position{After: v.last}})}
	}
	if len(v.last) == 0 {
		return nil
	}
	return v.last[0]
}

func (b *builder) vertex(m *instance.Module, reference module.Reference) *vertex {
	key := node{m, reference}
	v := b.vertices[key]
	if v == nil {
		// Terraform rejects a cycle. Here it ends at the vertex that is still empty.
		v = &vertex{}
		b.vertices[key] = v
		*v = b.visit(m, reference)
		v.last = distinct(v.last)
	}
	return v
}

func (b *builder) visit(m *instance.Module, reference module.Reference) vertex {
	if reference == (module.Reference{}) && m.Call != nil {
		return vertex{m.Call.Address, header(m.Call), b.callNeeds(m.Call.Module, m.Call.Block)}
	}
	if local := m.Config.Locals[reference.Name]; local != nil && reference.Scope == module.Local {
		return vertex{m.Address(reference.String()), m.Scope.Span(local), b.needs(m, local.Expr)}
	}
	block := m.Config.Block(reference.Symbol)
	if block == nil {
		return vertex{}
	}
	var last []*model.Step
	switch {
	case block.Type == "resource":
		last = b.resources(m, m.Whole(block))
	case reference.Scope == module.Call:
		last = b.calls(m, block, reference.Output)
	case reference.Scope != module.Variable:
		last = b.needs(m, block.Body)
	case m.Call != nil && m.Call.Block.Body.Attributes[reference.Name] != nil:
		last = b.needs(m.Call.Module, m.Call.Block.Body.Attributes[reference.Name].Expr)
	}
	return vertex{m.Address(reference.String()), m.Config.Files.Span(block.DefRange()), last}
}

func (b *builder) callNeeds(m *instance.Module, call *hclsyntax.Block) []*model.Step {
	before := []*model.Step{b.done(m, module.Reference{})}
	for _, name := range []string{"depends_on", "count", "for_each"} {
		if argument := call.Body.Attributes[name]; argument != nil {
			before = append(before, b.needs(m, argument.Expr)...)
		}
	}
	return before
}

// needs returns the steps that a piece of a module follows.
func (b *builder) needs(m *instance.Module, syntax hclsyntax.Node) []*model.Step {
	before := []*model.Step{b.done(m, module.Reference{})}
	for _, reference := range b.referencesIn(syntax) {
		before = append(before, b.done(m, reference))
	}
	return distinct(before)
}

func (b *builder) referencesIn(syntax hclsyntax.Node) []module.Reference {
	references, cached := b.references[syntax]
	if !cached {
		references = module.References(syntax)
		b.references[syntax] = references
	}
	return references
}

func distinct(steps []*model.Step) []*model.Step {
	steps = slices.DeleteFunc(steps, func(step *model.Step) bool { return step == nil })
	slices.SortFunc(steps, func(a, b *model.Step) int { return cmp.Compare(a.ID, b.ID) })
	return slices.Clip(slices.Compact(steps))
}

// calls returns the last steps of a module call: those that one output needs, or
// all of them.
func (b *builder) calls(m *instance.Module, call *hclsyntax.Block, output string) []*model.Step {
	var last []*model.Step
	instances := m.Instances(call)
	if len(instances) == 0 {
		m.NoteSwitches(call)
		return b.callNeeds(m, call)
	}
	for _, each := range instances {
		callee := each.Callee()
		switch {
		case callee.Config == nil && output != "":
			return []*model.Step{b.done(m, module.Reference{Symbol: module.SymbolOf(call)})}
		case callee.Config == nil:
			last = append(last, b.unseenCall(each, b.needs(m, call.Body)))
		case output != "" && callee.Config.Block(module.Symbol{Scope: module.Output, Name: output}) == nil:
			// depends_on may name an output that is not there, and then waits for the whole module:
			// see referenceMapKey in Terraform 1.14.
			return []*model.Step{b.done(m, module.Reference{Symbol: module.SymbolOf(call)})}
		case output != "":
			last = append(last, b.done(callee, module.Reference{Symbol: module.Symbol{Scope: module.Output, Name: output}}))
		default:
			last = append(last, b.contents(callee)...)
			// What is passed in orders the module's end too, whether it is used or not.
			last = append(last, b.needs(m, call.Body)...)
		}
	}
	return last
}

// unseenCall adds the step of a module that is out of view. One of cloud resources
// applies nothing to the cluster, although what it makes may.
func (b *builder) unseenCall(call *instance.Instance, after []*model.Step) *model.Step {
	step := b.unit.Add(newStep(call, after))
	step.Action = model.ActionOther
	gap := call.Callee().Gap
	for _, outer := range slices.Backward(step.Via) {
		// The user's own call is the place to name.
		if !gap.Span.IsZero() && source.Fetched(gap.Span.File.Path) {
			gap.Span = outer.Span
		}
	}
	if gap.Reason != "" {
		b.unit.Hide(step, gap)
	} else {
		b.unit.Hide(nil, gap)
	}
	return step
}
