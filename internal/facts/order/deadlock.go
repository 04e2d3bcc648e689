package order

import (
	"slices"

	"github.com/rolllint/rolllint/internal/model"
)

// Need says that Waiter cannot end until one of Providers has started.
type Need struct {
	Waiter    *model.Step
	Providers []*model.Step
}

// Link is one reason in a cycle: Step is held up by Next.
type Link struct {
	Step, Next *model.Step
	// Need is the index of the need behind the link, or -1 for an edge of the graph.
	Need int
}

// Deadlocks plays the deploy through and returns the cycles in which it sticks.
func (g *Graph) Deadlocks(needs []Need) [][]Link {
	happened, unmet := g.play(needs)
	// Every stuck moment waits for another, so following them must end in a cycle.
	blocker := func(at moment) (moment, int) {
		for _, before := range g.backward.from[at] {
			if !happened.has(before) {
				return before, -1
			}
		}
		need := unmet[at][0]
		return start(needs[need].Providers[0]), need
	}
	var cycles [][]Link
	walkOf := make([]moment, len(g.forward.from))
	for first := range moment(len(walkOf)) {
		at := first
		for !happened.has(at) && walkOf[at] == 0 {
			walkOf[at] = first + 1
			at, _ = blocker(at)
		}
		if walkOf[at] != first+1 {
			continue
		}
		var cycle []Link
		for from := at; ; {
			next, need := blocker(from)
			if step, other := g.steps[from/2], g.steps[next/2]; step != other || need >= 0 || from == start(step) {
				cycle = append(cycle, Link{Step: step, Next: other, Need: need})
			}
			if from = next; from == at {
				break
			}
		}
		cycles = append(cycles, cycle)
	}
	return cycles
}

// play returns the moments that can happen, and the needs that are never met.
func (g *Graph) play(needs []Need) (happened momentSet, unmet map[moment][]int) {
	happened, unmet = make(momentSet, len(g.forward.from)/64+1), map[moment][]int{}
	meets := map[moment][]int{}
	waiting := make([]int, len(g.forward.from))
	for i, need := range needs {
		waiting[end(need.Waiter)]++
		unmet[end(need.Waiter)] = append(unmet[end(need.Waiter)], i)
		for _, provider := range need.Providers {
			meets[start(provider)] = append(meets[start(provider)], i)
		}
	}
	var ready []moment
	for at := range moment(len(waiting)) {
		if waiting[at] += len(g.backward.from[at]); waiting[at] == 0 {
			ready = append(ready, at)
		}
	}
	release := func(at moment) {
		if waiting[at]--; waiting[at] == 0 {
			ready = append(ready, at)
		}
	}
	for len(ready) > 0 {
		now := ready[0]
		ready = ready[1:]
		happened.add(now)
		for _, next := range g.forward.from[now] {
			release(next)
		}
		for _, need := range meets[now] {
			at := end(needs[need].Waiter)
			if position := slices.Index(unmet[at], need); position >= 0 {
				unmet[at] = slices.Delete(unmet[at], position, position+1)
				release(at)
			}
		}
	}
	return happened, unmet
}
