// Package ci holds what the analyzers of pipelines, makefiles and playbooks share:
// jobs in order, scripts put together from parts, and the versions of tools.
package ci

import (
	"slices"

	"github.com/rolllint/rolllint/internal/model"
)

// Pipeline gathers the jobs of one unit. Each job brings its own credentials, so
// two jobs are taken to reach one cluster only when they name one environment, or
// when one follows the other and names none.
type Pipeline struct {
	Unit *model.Unit
	// first is the cluster that stands as the unit's default one.
	first model.Text
}

// Done is what a job leaves to those that need it.
type Done struct {
	Last    []*model.Step
	cluster model.Text
}

// Join returns the state after all of the jobs.
func Join(jobs ...Done) Done {
	var all Done
	seen := map[*model.Step]bool{}
	for _, job := range jobs {
		for _, step := range job.Last {
			if !seen[step] {
				seen[step], all.Last = true, append(all.Last, step)
			}
		}
		if all.cluster == "" {
			all.cluster = job.cluster
		}
	}
	return all
}

// Job calls run, which adds the steps of a job and returns the last ones, and
// then tells those steps which cluster they reach.
func (p *Pipeline) Job(name string, environment model.Text, before Done, run func() []*model.Step) Done {
	from := len(p.Unit.Steps)
	done := Done{Last: run(), cluster: before.cluster}
	steps := p.Unit.Steps[from:]
	cluster := model.Text(name)
	switch {
	case slices.ContainsFunc(steps, func(step *model.Step) bool { return step.Action == model.ActionCreateCluster }):
	case !slices.ContainsFunc(steps, reachesCluster):
		return done
	case environment != "":
		cluster, done.cluster = environment, environment
	case before.cluster != "":
		cluster = before.cluster
	default:
		done.cluster = cluster
	}
	if p.first == "" {
		p.first = cluster
	}
	for _, step := range steps {
		if step.Cluster == "" && cluster != p.first {
			step.Cluster = cluster
		}
	}
	return done
}

func reachesCluster(step *model.Step) bool {
	return !slices.Contains([]model.Action{model.ActionPush, model.ActionSleep, model.ActionOther}, step.Action)
}

// InOrder runs each job once, after those that it needs. A need that names no
// job, or closes a cycle, is passed over.
func InOrder(names []string, needs func(name string) []string, run func(name string, before Done) Done) Done {
	done, started := map[string]Done{}, map[string]bool{}
	for _, name := range names {
		started[name] = false
	}
	var visit func(names []string) Done
	visit = func(names []string) Done {
		var all []Done
		for _, name := range names {
			if begun, exists := started[name]; exists && !begun {
				started[name] = true
				done[name] = run(name, visit(needs(name)))
			}
			all = append(all, done[name])
		}
		return Join(all...)
	}
	return visit(names)
}
