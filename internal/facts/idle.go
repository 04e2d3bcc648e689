package facts

import (
	"slices"
	"strings"

	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/finding"
	"github.com/rolllint/rolllint/internal/model/source"
)

// manyFiles is where a repository starts to gather files that nobody uses. Fewer are all meant.
const manyFiles = 10

// MayHoldLeftovers reports whether the age of a fault at places tells anything. It does not in
// a small repository, or where the config says what the files are for.
func (u *Unit) MayHoldLeftovers(places ...source.Span) bool {
	return u.Project.mayHoldLeftovers(append(ownFiles(places), u.unitFile())...)
}

func (p *Project) mayHoldLeftovers(files ...string) bool {
	role, _ := p.configuredRole(files...)
	return p.Files >= manyFiles && role == ""
}

// MayBeIdle says why no one may be running a step of the unit, which may be nil.
// That is too weak a sign for a role. But a fault that stops every deploy cannot have stood
// in what is deployed, so together the two show that it is not.
func (u *Unit) MayBeIdle(step *model.Step) []finding.Reason {
	if u.Idle != "" {
		return []finding.Reason{{Text: u.Idle, Span: u.IdleAt}}
	}
	if why := unclaimed(u); why != "" {
		return []finding.Reason{{Text: why}}
	}
	// What an Application in the overlay deploys does not hang on the overlay.
	if u.Kind == model.KindOverlay && step != nil && !step.InView() && u.OthersDeployOverlays() {
		return []finding.Reason{{Text: "steps here deploy other overlays, and none is seen to deploy this one"}}
	}
	return u.MayBeFallback()
}

// MayBeIdle says why no one may be deploying a file that does not parse.
func (p *Project) MayBeIdle(problem model.Problem) []finding.Reason {
	name := problem.Span.File.Path
	switch {
	case !p.mayHoldLeftovers(name):
	case problem.Loose && (inView(p).any || source.ForExamples(name) || source.ForTests(name)):
		return []finding.Reason{{Text: "no step in view applies this file"}}
	case source.ForTests(name):
		return []finding.Reason{{Text: "it is part of a test"}}
	}
	return nil
}

// unclaimed says how a unit is left out by the repository's own way of deploying.
var unclaimed = PerUnit(func(u *Unit) string {
	others := inView(u.Project)
	switch {
	case source.ForExamples(u.Path):
		return "it has these values only in an example"
	case source.ForLaptops(u.Path):
		return "it is deployed like this only to a developer's own cluster"
	case source.SetAside(u.unitFile()):
		return "it is in a folder of what is set aside"
	case u.SwitchedOn:
		return "it shows only with a switch on and the other defaults, which its user may set too"
	case others.strays[u.Unit]:
		return "other Applications here come from an app of apps, and nothing in view creates this one"
	case len(u.Steps) == 0 || slices.ContainsFunc(u.Steps, (*model.Step).InView):
		return ""
	case u.Kind == model.KindChart:
		if u.IsEnvironment && u.Reinstall != nil && others.charts[u.Steps[0].Release.Chart] {
			return "steps here install the chart, and none is seen to pass these values"
		}
		if charts := reconciledCharts(u.Project); len(charts) > 0 && !charts[u.Path] && u.Reinstall != nil && !others.charts[u.Steps[0].Release.Chart] {
			return "Argo CD or Flux deploys other charts from here, and nothing is seen to deploy this one"
		}
	case u.Kind == model.KindOverlay && isBase(u.Path):
		return "it is a base, and no overlay in view includes it"
	case u.Kind == model.KindManifests && others.any && u.deployedOnlyBy(model.ToolUnknown):
		return "steps here deploy other files, and none is seen to deploy this one"
	}
	return ""
})

// OthersDeployOverlays reports whether Kustomize or a controller deploys something in another unit.
func (u *Unit) OthersDeployOverlays() bool {
	units := inView(u.Project).overlays
	return len(units) > 1 || len(units) == 1 && !units[u.Unit]
}

// MayBeFallback says why a unit may be seldom run, and so not on the empty cluster on which its order matters.
func (u *Unit) MayBeFallback() []finding.Reason {
	if u.Kind != model.KindMakeTarget || strings.Count(u.Path, "/") < 2 || len(reconciled(u.Project)) == 0 {
		return nil
	}
	return []finding.Reason{{Text: "Argo CD or Flux deploys this repository, so a make target in one folder of it is seldom run"}}
}

func isBase(dir string) bool {
	folders := strings.Split(dir, "/")
	return slices.Contains(folders, "base") || slices.Contains(folders, "bases")
}

// deploys is what the steps in view deploy for good.
type deploys struct {
	any bool
	// overlays holds the units in which Kustomize or a controller deploys.
	overlays map[*model.Unit]bool
	charts   map[model.Text]bool
	// strays are the Applications that stand alone beside an app of apps which holds most.
	strays map[*model.Unit]bool
}

var inView = PerProject(func(p *Project) deploys {
	seen := deploys{overlays: map[*model.Unit]bool{}, charts: map[model.Text]bool{}, strays: strayApplications(p.Units)}
	for _, unit := range p.Units {
		if isTrial(unit) {
			continue
		}
		for _, step := range unit.Steps {
			if !step.InView() || step.Options.DryRun || step.Action == model.ActionDelete {
				continue
			}
			if step.Release != nil && !step.Release.Remote {
				seen.charts[step.Release.Chart] = true
			}
			if len(step.Objects) > 0 || step.Release != nil {
				seen.any = true
				if slices.Contains([]model.Tool{model.ToolKustomize, model.ToolFlux, model.ToolArgoCD}, step.Deployer.Tool) {
					seen.overlays[unit] = true
				}
			}
		}
	}
	return seen
})

func strayApplications(units []*model.Unit) map[*model.Unit]bool {
	alone, nested, applied := map[*model.Unit]bool{}, 0, map[*source.File]bool{}
	for _, unit := range units {
		applications := 0
		for _, step := range unit.Steps {
			if step.Deployer.Tool == model.ToolArgoCD && step.Declaration != nil {
				applications++
			}
		}
		if applications == 1 && unit.Steps[0].Declaration != nil {
			alone[unit] = true
		} else {
			nested += applications
		}
		for _, object := range unit.Objects {
			// An ApplicationSet is often applied by hand, and a chart's Applications with their chart.
			if object.Kind == "ApplicationSet" || object.Kind == "Application" && (object.Step.InView() || unit.Kind == model.KindChart) {
				applied[object.Span.File] = true
			}
		}
	}
	if len(alone) > nested {
		return nil
	}
	for unit := range alone {
		alone[unit] = !applied[unit.Steps[0].Span.File]
	}
	return alone
}
