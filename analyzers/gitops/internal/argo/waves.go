package argo

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rolllint/rolllint/analyzers/gitops/internal/entry"
	"github.com/rolllint/rolllint/analyzers/internal/compose"
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/source"
)

const (
	hookAnnotation = "argocd.argoproj.io/hook"
	waveAnnotation = "argocd.argoproj.io/sync-wave"
)

type phase int

const (
	preSync phase = iota - 1
	mainSync
	postSync
)

func (p phase) String() string { return [...]string{"PreSync", "Sync", "PostSync"}[p-preSync] }

// slot is a place in the order of a sync.
type slot struct {
	phase phase
	wave  int
}

func (s slot) compare(other slot) int {
	return cmp.Or(cmp.Compare(s.phase, other.phase), cmp.Compare(s.wave, other.wave))
}

// task is an object and when it is applied.
type task struct {
	slot
	object *model.Object
	isHook bool
	// span is the annotation that places it, if one does.
	span source.Span
}

// addWaves adds a child of an Application's step for each wave, and another for its hooks.
func addWaves(unit *model.Unit, parent *model.Step, app *model.Object, objects []*model.Object) {
	spec := app.Body.Get("spec")
	// Without the option they only hide a difference, and a sync still writes the fields.
	var spared *model.Value
	if syncOption(spec, "RespectIgnoreDifferences") != nil {
		spared = spec.Get("ignoreDifferences")
	}
	for _, object := range objects {
		object.Namespace = cmp.Or(object.Namespace, spec.Get("destination", "namespace").Str())
		object.Unmanaged = slices.Concat(object.Unmanaged, ignored(spared, object))
	}
	tasks := tasksOf(objects)
	if namespace := createdNamespace(spec, objects); namespace != nil && len(tasks) > 0 {
		tasks = append(tasks, task{slot: slices.MinFunc(tasks, func(a, b task) int { return a.compare(b.slot) }).slot, object: namespace})
	}
	hoist(tasks)
	slices.SortStableFunc(tasks, func(a, b task) int { return a.compare(b.slot) })

	var before []*model.Step
	for len(tasks) > 0 {
		end := slices.IndexFunc(tasks, func(t task) bool { return t.slot != tasks[0].slot })
		if end < 0 {
			end = len(tasks)
		}
		wave := tasks[:end]
		tasks = tasks[end:]
		// A sync ends as soon as its last wave is applied, unless that has a hook to see through.
		awaited := len(tasks) > 0 || slices.ContainsFunc(wave, func(t task) bool { return t.isHook })
		var steps []*model.Step
		for _, hooks := range []bool{false, true} {
			if part := slices.DeleteFunc(slices.Clone(wave), func(t task) bool { return t.isHook != hooks }); len(part) > 0 {
				step := addWave(unit, parent, spec, part)
				step.After, step.Wait.Enabled = before, model.WrittenAt(awaited, step.Span)
				steps = append(steps, step)
			}
		}
		before = steps
	}
}

func addWave(unit *model.Unit, parent *model.Step, spec *model.Value, tasks []task) *model.Step {
	first := tasks[0]
	serverSide, puts := syncOption(spec, "ServerSideApply") != nil, syncOption(spec, "Replace") != nil
	step := unit.Add(&model.Step{
		Title: fmt.Sprintf("wave %d of %s", first.wave, parent.Title), Deployer: parent.Deployer,
		Action: model.ActionApply, Cluster: parent.Cluster,
		Options: model.Options{
			ServerSide: serverSide, Puts: puts, Replaces: syncOption(spec, "Force") != nil && (puts || !serverSide),
			SkipsUnknownKinds: syncOption(spec, "SkipDryRunOnMissingResource") != nil,
			Unsure: spec.Get("syncPolicy", "syncOptions").Any(func(option *model.Value) bool {
				return !option.Complete() || !option.Text.Known() || strings.Contains(string(option.Text), "{{")
			}),
		},
		Position: model.Position{Parent: parent},
	})
	if first.isHook {
		step.Hook, step.Title = []string{first.phase.String()}, first.phase.String()+" hooks in "+step.Title
	}
	for _, t := range tasks {
		step.Span = step.Span.Or(t.span)
		unit.Apply(step, t.object)
	}
	step.Span = step.Span.Or(parent.Span)
	return step
}

// tasksOf leaves out what a sync does not apply, such as the hooks of a delete.
func tasksOf(objects []*model.Object) []task {
	var tasks []task
	for _, object := range objects {
		hook := object.Annotation(hookAnnotation)
		if helm := object.Annotation("helm.sh/hook"); hook == nil && helm != nil && helm.Text != "crd-install" {
			hook = helm
		}
		wave := cmp.Or(object.Annotation(waveAnnotation), object.Annotation("helm.sh/hook-weight"))
		t := task{slot: slot{wave: wave.AsInt().Value}, object: object, isHook: hook != nil, span: cmp.Or(hook, wave).At()}
		// With its wave unknown, no order may be read from the one that it is put in.
		object.Doubtful = object.Doubtful || wave != nil && !wave.Text.Known()
		runs := true
		if t.isHook {
			t.phase, runs = phaseOf(string(hook.Text))
		}
		if runs {
			tasks = append(tasks, t)
		}
	}
	return tasks
}

// phaseOf returns the first phase in which a hook runs.
func phaseOf(events string) (phase, bool) {
	var phases []phase
	for event := range strings.SplitSeq(events, ",") {
		switch strings.TrimSpace(event) {
		case "PreSync", "pre-install", "pre-upgrade":
			phases = append(phases, preSync)
		case "Sync":
			phases = append(phases, mainSync)
		case "PostSync", "post-install", "post-upgrade":
			phases = append(phases, postSync)
		}
	}
	if len(phases) == 0 {
		return mainSync, false
	}
	return slices.Min(phases), true
}

// hoist moves each Namespace and CRD up to its first user.
func hoist(tasks []task) {
	type use struct{ namespace, group, kind model.Text }
	first := map[use]slot{}
	for _, user := range tasks {
		for _, used := range []use{{namespace: user.object.Namespace}, {group: model.Text(user.object.Group()), kind: model.Text(user.object.Kind)}} {
			if earliest, found := first[used]; !found || user.compare(earliest) < 0 {
				first[used] = user.slot
			}
		}
	}
	for i, t := range tasks {
		provided := use{namespace: t.object.Name}
		if spec := t.object.Body.Get("spec"); t.object.Kind == "CustomResourceDefinition" {
			provided = use{group: spec.Get("group").Str(), kind: spec.Get("names", "kind").Str()}
		} else if t.object.Kind != "Namespace" {
			continue
		}
		if earliest, found := first[provided]; found && earliest.compare(t.slot) < 0 {
			tasks[i].slot, tasks[i].span = earliest, source.Span{}
		}
	}
}

// syncOption returns where an option is turned on.
func syncOption(spec *model.Value, name model.Text) *model.Value {
	for _, option := range spec.Get("syncPolicy", "syncOptions").Elements() {
		if option.Text == name+"=true" {
			return option
		}
	}
	return nil
}

func createdNamespace(spec *model.Value, objects []*model.Object) *model.Object {
	option, name := syncOption(spec, "CreateNamespace"), spec.Get("destination", "namespace")
	if option == nil || name == nil ||
		slices.ContainsFunc(objects, func(object *model.Object) bool { return object.Kind == "Namespace" && object.Name == name.Text }) {
		return nil
	}
	metadata := compose.Map(option.Span, name.Named("name")).Named("metadata")
	namespace := model.NewObject(compose.Map(option.Span, compose.Text("apiVersion", "v1"), compose.Text("kind", "Namespace"), metadata), option.Span)
	namespace.Implicit = true
	return namespace
}

// ignored returns the paths of an object that ignoreDifferences names.
func ignored(rules *model.Value, object *model.Object) []string {
	var paths []string
	for _, rule := range rules.Elements() {
		allows := func(field string, text model.Text) bool {
			pattern := rule.Get(field).Str()
			return pattern == "" || matchesGlob(pattern, string(text)) || pattern.Equal(text) != model.No
		}
		if !allows("kind", model.Text(object.Kind)) || !allows("name", object.Name) || !allows("namespace", object.Namespace) {
			continue
		}
		paths = append(paths, entry.Unmanaged(rule.Get("jsonPointers"))...)
		for _, expression := range rule.Get("jqPathExpressions").Elements() {
			// The path is what follows the last filter, as in "select(...) | .spec.replicas".
			text := string(expression.Text)
			paths = append(paths, strings.Trim(text[strings.LastIndexByte(text, '|')+1:], ". ?"))
		}
		// An autoscaler writes under this manager's name.
		if slices.ContainsFunc(rule.Get("managedFieldsManagers").Elements(), func(manager *model.Value) bool { return manager.Text == "kube-controller-manager" }) {
			paths = append(paths, "spec.replicas")
		}
	}
	return paths
}
