// Package order answers whether one step is surely done before another starts.
// It knows no syntax: Terraform, scripts, Helm, Argo CD and Flux fill one graph.
package order

import (
	"slices"

	"github.com/rolllint/rolllint/internal/model"
)

// Graph orders the moments at which steps start and end. It is not safe for
// concurrent use.
type Graph struct {
	steps []*model.Step
	next  [][]moment
	later map[moment]momentSet
}

// moment is twice a step's ID for its start, and one more for its end.
type moment int32

func start(step *model.Step) moment { return moment(2 * step.ID) }
func end(step *model.Step) moment   { return start(step) + 1 }

type momentSet []uint64

func (s momentSet) has(m moment) bool { return s[m/64]&(1<<(m%64)) != 0 }
func (s momentSet) add(m moment)      { s[m/64] |= 1 << (m % 64) }

// New builds the graph of a unit's steps.
func New(steps []*model.Step) *Graph {
	g := &Graph{steps: steps, next: make([][]moment, 2*len(steps)), later: map[moment]momentSet{}}
	for _, step := range steps {
		g.link(start(step), end(step))
		for _, before := range step.After {
			if g.holds(before) {
				g.link(doneWith(before), start(step))
			}
		}
		if g.holds(step.Parent) {
			g.link(start(step.Parent), start(step))
			if !step.Detached {
				g.link(doneWith(step), end(step.Parent))
			}
		}
	}
	return g
}

// doneWith is the moment at which those that follow a step may go on.
func doneWith(step *model.Step) moment {
	if step.Manner.Background {
		return start(step)
	}
	return end(step)
}

func (g *Graph) holds(step *model.Step) bool {
	return step != nil && step.ID < len(g.steps) && g.steps[step.ID] == step
}

func (g *Graph) link(from, to moment) { g.next[from] = append(g.next[from], to) }

// Before reports whether a is surely done before b starts.
func (g *Graph) Before(a, b *model.Step) bool {
	if a == b {
		return false
	}
	return !a.Manner.Background && slices.Contains(b.After, a) || g.after(end(a)).has(start(b))
}

// StartsBefore reports whether a has surely started before b does.
func (g *Graph) StartsBefore(a, b *model.Step) bool {
	return a != b && g.after(start(a)).has(start(b))
}

// Ordered reports whether one of two steps is done before the other starts.
func (g *Graph) Ordered(a, b *model.Step) bool { return g.Before(a, b) || g.Before(b, a) }

// HasFollowers reports whether anything waits for the step to be done.
func (g *Graph) HasFollowers(step *model.Step) bool { return len(g.next[end(step)]) > 0 }

// Followers returns the steps that start only when step is done, by ID.
func (g *Graph) Followers(step *model.Step) []*model.Step {
	if !g.HasFollowers(step) {
		return nil
	}
	var followers []*model.Step
	later := g.after(end(step))
	for _, other := range g.steps {
		if other != step && later.has(start(other)) {
			followers = append(followers, other)
		}
	}
	return followers
}

func (g *Graph) after(from moment) momentSet {
	if reached, known := g.later[from]; known {
		return reached
	}
	reached := make(momentSet, len(g.next)/64+1)
	for stack := []moment{from}; len(stack) > 0; {
		at := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		for _, next := range g.next[at] {
			if !reached.has(next) {
				reached.add(next)
				stack = append(stack, next)
			}
		}
	}
	g.later[from] = reached
	return reached
}

// Top returns the outermost step that a step is a part of in the same act of one
// tool: the release of a hook, but not the Kustomization that holds the release.
func Top(step *model.Step) *model.Step {
	for step.Parent != nil && step.Release == nil && step.Parent.Deployer.Tool == step.Deployer.Tool &&
		(step.Parent.Release != nil || len(step.Parent.Objects) == 0 && step.Deployer.Tool == model.ToolArgoCD) {
		if step = step.Parent; step.Deployer.Tool == model.ToolArgoCD {
			break
		}
	}
	return step
}
