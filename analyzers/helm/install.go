package helm

import (
	"cmp"
	"slices"
	"strings"

	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/rolllint/rolllint/analyzers/internal/compose"
	"github.com/rolllint/rolllint/internal/input/analysis"
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/source"
)

const (
	hookAnnotation   = "helm.sh/hook"
	weightAnnotation = "helm.sh/hook-weight"
)

// noWait keeps a tool that waits by default from doing so in a phase where Helm never does.
var noWait = model.Wait{Enabled: model.Setting[bool]{State: model.Defaulted}}

// Template implements analysis.ChartInstaller.
func (in *installer) Template(chart analysis.Chart) ([]*model.Object, []model.Gap) {
	in.claim(chart)
	r := in.read(chart, installed)
	hooks := slices.DeleteFunc(slices.Clone(r.objects), func(o *model.Object) bool { return !isHook(o) })
	return slices.Concat(r.crds, r.ordinary(), hooks), r.gaps
}

// Install implements analysis.ChartInstaller.
func (in *installer) Install(unit *model.Unit, step *model.Step, chart analysis.Chart) {
	if !isTrial(unit, step) {
		in.claim(chart)
		in.noteTemplated(step, chart)
	}
	if step.Options.Upgrades && len(chart.Values) == 0 && step.Deployer.Tool == model.ToolHelm {
		// With no values, an upgrade keeps those of the release.
		in.install(unit, step, chart, presumed)
	} else {
		in.install(unit, step, chart, installed)
	}
}

func (in *installer) install(unit *model.Unit, step *model.Step, chart analysis.Chart, basis basis) *release {
	chart.NoHooks = chart.NoHooks || step.Options.NoHooks
	r := in.read(chart, basis)
	step.Release, step.Options.NoHooks = &r.Release, chart.NoHooks

	phases := phases{unit: unit, release: step}
	if len(r.crds) > 0 {
		crds := phases.add(step.Title+" (crds)", step.Span, r.crds...)
		crds.Wait, crds.Options.InstallOnly = noWait, true
	}
	if !chart.CreateNamespace.IsZero() && chart.Namespace != "" {
		phases.add(step.Title+" (namespace)", chart.CreateNamespace, implicitNamespace(chart)).Wait = noWait
	}
	phases.addHooks(r.objects, "pre-")
	main := phases.add(step.Title, step.Span, r.ordinary()...)
	main.Wait = step.Wait
	unit.Hide(main, r.gaps...)
	phases.addHooks(r.objects, "post-")
	return r
}

// Publish implements analysis.ChartInstaller.
func (in *installer) Publish(dir string) { in.published.Store(dir, true) }

func (in *installer) Embed(dir string, at source.Span) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if first, found := in.embedded[dir]; !found || at.Compare(first) < 0 {
		in.embedded[dir] = at
	}
}

func (in *installer) claim(chart analysis.Chart) {
	if chart.Path != "" {
		in.pass.Claim(chart.Path)
	}
}

// isTrial reports whether an install only tests the chart. Its values and the
// steps around it then say nothing of how the chart's users install it.
func isTrial(unit *model.Unit, install *model.Step) bool {
	return install.Options.DryRun || slices.ContainsFunc(unit.Steps, func(step *model.Step) bool {
		return step.Action == model.ActionCreateCluster && step.Job == install.Job
	})
}

// phases adds the parts of a release, each after the one before.
type phases struct {
	unit    *model.Unit
	release *model.Step
	last    []*model.Step
}

func (p *phases) add(title string, span source.Span, objects ...*model.Object) *model.Step {
	release := p.release
	step := p.unit.Add(&model.Step{
		Title: title, Span: span, Action: model.ActionApply, Deployer: release.Deployer, Options: release.Options, Cluster: release.Cluster,
		Editor:     release.Editor,
		Position:   model.Position{Parent: release, After: p.last},
		Invocation: model.Invocation{Via: release.Via, Control: release.Control, Limit: release.Limit, Job: release.Job},
	})
	p.unit.Apply(step, objects...)
	p.last = []*model.Step{step}
	return step
}

// addHooks adds a step for each hook that runs at one end of an install or an
// upgrade. One that runs at both ends is applied twice.
func (p *phases) addHooks(objects []*model.Object, end string) {
	hooks := slices.DeleteFunc(slices.Clone(objects), func(o *model.Object) bool { return len(events(o, end)) == 0 })
	weight := func(hook *model.Object) int { return hook.Annotation(weightAnnotation).AsInt().Value }
	slices.SortStableFunc(hooks, func(a, b *model.Object) int {
		return cmp.Or(cmp.Compare(weight(a), weight(b)), cmp.Compare(a.Name.String(), b.Name.String()))
	})
	for _, shared := range hooks {
		hook := *shared
		when := events(&hook, end)
		step := p.add(strings.Join(when, ",")+" hook "+hook.Title(), hook.Annotation(hookAnnotation).At(), &hook)
		step.Hook, step.Wait = when, model.Wait{Timeout: p.release.Wait.Timeout}
	}
}

func isHook(object *model.Object) bool { return object.Annotation(hookAnnotation) != nil }

// events returns the install and upgrade events of a hook that start with end.
func events(object *model.Object, end string) []string {
	var events []string
	// A hook in a branch that an unknown value decides still shows its text.
	text := strings.TrimSuffix(strings.TrimPrefix(object.Annotation(hookAnnotation).Str().String(), "${"), "}")
	for event := range strings.SplitSeq(strings.ToLower(text), ",") {
		if event = strings.TrimSpace(event); event == end+"install" || event == end+"upgrade" {
			events = append(events, event)
		}
	}
	return events
}

func (r *release) ordinary() []*model.Object {
	return slices.DeleteFunc(slices.Clone(r.objects), isHook)
}

// sortByKind puts objects in the order in which Helm sends them.
func sortByKind(objects []*model.Object) {
	rank := func(object *model.Object) int {
		if at := slices.Index(releaseutil.InstallOrder, object.Kind); at >= 0 {
			return at
		}
		return len(releaseutil.InstallOrder)
	}
	slices.SortStableFunc(objects, func(a, b *model.Object) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Kind, b.Kind))
	})
}

func implicitNamespace(chart analysis.Chart) *model.Object {
	span := chart.CreateNamespace
	metadata := compose.Map(span, model.Scalar(chart.Namespace, span).Named("name")).Named("metadata")
	namespace := model.NewObject(compose.Map(span, compose.Text("apiVersion", "v1"), compose.Text("kind", "Namespace"), metadata), span)
	namespace.Implicit = true
	return namespace
}
