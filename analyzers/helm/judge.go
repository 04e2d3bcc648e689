package helm

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/rolllint/rolllint/analyzers/helm/internal/chartfile"
	"github.com/rolllint/rolllint/internal/input/analysis"
	"github.com/rolllint/rolllint/internal/input/config"
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/source"
)

// plan is the ways in which a chart is judged, beside those of the steps that install it.
type plan struct {
	// sets come from the config and the command line. One with no name and no values is the defaults.
	sets         []config.ValueSet
	environments []environment
	// inputs are laid over each of the sets.
	inputs analysis.Inputs
}

// plan takes isPart for a chart that another includes.
func (in *installer) plan(dir string, isPart bool, inputs analysis.Inputs) *plan {
	pass := in.pass
	p := &plan{inputs: inputs, sets: slices.DeleteFunc(slices.Clone(pass.Config.ValueSets), func(set config.ValueSet) bool { return path.Clean(set.Chart) != dir })}
	_, isPublished := in.published.Load(dir)
	hasInputs := len(inputs.ValueFiles)+len(inputs.Set) > 0
	if len(p.sets) > 0 {
		return p
	}
	if isPublished || !isPart && (hasInputs || !pass.Claimed(dir)) {
		p.sets = []config.ValueSet{{}}
	}
	if !hasInputs && (isPublished || !isPart) {
		p.environments = in.environments(dir)
	}
	return p
}

// judge emits a unit for each entry of a chart's plan.
func (in *installer) judge(dir string, p *plan) {
	var byDefault *release
	var units []*model.Unit
	for _, set := range p.sets {
		var layers []analysis.Values
		for _, file := range slices.Concat(set.Files, p.inputs.ValueFiles) {
			layers = append(layers, analysis.Values{File: file})
		}
		for _, assignments := range slices.Concat(set.Set, p.inputs.Set) {
			layers = append(layers, analysis.Values{Set: model.Text(assignments)})
		}
		basis := chosen
		if len(layers) == 0 {
			basis = presumed
		}
		unit, r := in.alone(dir, set.Name, basis, layers...)
		if units = append(units, unit); basis == presumed {
			byDefault = r
		}
	}
	var deployed []*model.Value
	for _, env := range in.withinBudget(dir, p.environments) {
		unit := in.environmentUnit(dir, env)
		if units = append(units, unit); env.role == model.RoleDeployed {
			deployed = append(deployed, unit.Steps[0].Release.Values)
		}
	}
	reported := map[source.Span]bool{}
	for _, unit := range units {
		settleFailures(unit, reported)
	}
	if byDefault != nil && byDefault.loaded != nil {
		units[0].Hide(nil, byDefault.trySwitches(reported)...)
		_, isPublished := in.published.Load(dir)
		units[0].Presumed = !isPublished && units[0].Variant == "" && units[0].Steps[0].Deployer.Guessed
		units[0].Unfilled = len(deployed) > 0 && leavesBlank(byDefault.loaded.Defaults, deployed)
	}
	for _, unit := range units {
		unit.IsEnvironment = unit.Variant != ""
		if len(unit.Steps) > 0 && unit.Steps[0].Deployer.Guessed {
			unit.Idle, unit.IdleAt = in.idle(dir, unit, p)
		}
		in.pass.Emit(unit)
	}
}

// leavesBlank reports whether the defaults have a blank that each of the environments fills in.
func leavesBlank(defaults *model.Value, environments []*model.Value) bool {
	return slices.ContainsFunc(defaults.Fields(), func(field *model.Value) bool {
		var inner []*model.Value
		for _, environment := range environments {
			value := environment.Get(field.Key)
			if value == nil || field.Type != model.Map && value.Text == "" {
				return false
			}
			inner = append(inner, value)
		}
		return field.Type == model.Null || field.Type == model.String && field.Text == "" || leavesBlank(field, inner)
	})
}

// settleFailures records where a unit fails. The values of a test or an example are
// only a way to show a fault, so one that is known already is not told again.
func settleFailures(unit *model.Unit, reported map[source.Span]bool) {
	shown := cmp.Or(unit.TestValues, unit.ExampleValues)
	for i, gap := range unit.Gaps {
		switch {
		case gap.Failure == nil:
			continue
		case shown.IsZero():
		case reported[gap.Span]:
			unit.Gaps[i].Failure = nil
		case gap.Failure.Fault != model.FaultSchema:
			gap.Failure.Switch = "--values " + shown.File.Name
		}
		reported[gap.Span] = true
	}
}

// alone returns the unit of a chart that no step in view installs with these values.
func (in *installer) alone(dir, variant string, basis basis, layers ...analysis.Values) (*model.Unit, *release) {
	repo := in.pass.Repo
	span := repo.Unread(path.Join(dir, chartfile.Manifest))
	if file, err := repo.Read(span.File.Path); err == nil {
		span = file.Line(1)
	}
	step := model.Step{
		Title: "helm install " + repo.Name(dir), Span: span, Action: model.ActionApply,
		Deployer: model.Deployer{Tool: model.ToolHelm, Guessed: true},
	}
	deployers := in.pass.Config.Deployers
	if at := slices.IndexFunc(deployers, func(d config.PathDeployer) bool { return config.Match(d.Path, span.File.Path) }); at >= 0 {
		step.Deployer, step.Wait, step.Span = deployers[at].Deployer, deployers[at].Wait, deployers[at].Span
	}
	install := func(name model.Text) (*model.Unit, *release) {
		unit := &model.Unit{Path: dir, Variant: variant}
		return unit, in.install(unit, unit.Add(new(step)), analysis.Chart{Path: dir, Span: span, Release: name, Values: layers}, basis)
	}
	unit, r := install("")
	unit.Reinstall = func(name model.Text) *model.Unit {
		other, _ := install(name)
		return other
	}
	return unit, r
}

// The budget of a chart's environments. The size counts its templates once for each.
const (
	maxEnvironments     = 50
	maxEnvironmentsSize = 8 << 20
	// Those of tests and examples are many, and say less.
	maxTrials     = 10
	maxTrialsSize = 1 << 20
)

// withinBudget lists the environments that it leaves out, unless only a test uses them.
func (in *installer) withinBudget(dir string, environments []environment) []environment {
	if len(environments) == 0 {
		return nil
	}
	loaded, _ := in.load(analysis.Chart{Path: dir})
	if loaded == nil {
		return nil
	}
	environments = slices.DeleteFunc(slices.Clone(environments), func(env environment) bool { return !in.holdsValues(env.file, loaded) })
	size := max(loaded.TemplateSize(), 1)
	deployed, trials := min(maxEnvironments, max(maxEnvironmentsSize/size, 3)), min(maxTrials, max(maxTrialsSize/size, 1))
	var kept []environment
	for _, env := range environments {
		switch {
		case env.role == model.RoleDeployed && len(kept) < deployed:
			kept = append(kept, env)
		case env.role == model.RoleDeployed:
			in.pass.List(in.gapAt(env.file, model.PastLimit,
				fmt.Sprintf("the chart has more environments than its limit of %d: pass this file with --values", deployed)))
		case trials > 0:
			kept, trials = append(kept, env), trials-1
		}
	}
	return kept
}
