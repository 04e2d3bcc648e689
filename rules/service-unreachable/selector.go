package serviceunreachable

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/rolllint/rolllint/internal/facts"
	"github.com/rolllint/rolllint/internal/facts/near"
	"github.com/rolllint/rolllint/internal/facts/refs"
	"github.com/rolllint/rolllint/internal/lib/data"
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/source"
)

//go:embed conventions.yaml
var conventionsYAML string

var conventions = data.Lazy[struct {
	Injectors, InjectedPorts, RuntimeKeys, RuntimeValues, Sides, Identities []string
}](conventionsYAML)

// emptyService is a Service that selects no pod, with a sign that it should.
type emptyService struct {
	Service *model.Object `json:"service"`
	// Workload is the one that it selected before, or that it misses by one label. It is nil if that is gone.
	Workload *facts.Workload `json:"workload"`
	// Key is the label at fault, Wants its value in the selector, and Has that of the pods, if they have it.
	Key   string      `json:"key"`
	Wants model.Text  `json:"wants"`
	Has   *model.Text `json:"has"`
	At    source.Span `json:"at"`
	Label source.Span `json:"label"`
	// IsSlip says that the two values are near, and that no other workload is as close.
	IsSlip bool `json:"is_slip"`
	// Lost names the workload that it selected before the change, Edited is the edit, and Was the value there.
	Lost   string      `json:"lost"`
	Edited source.Span `json:"edited"`
	Was    model.Text  `json:"was"`
}

// mostCompared bounds the workloads that are held against one selector.
const mostCompared = 64

func emptyServices(u *facts.Unit) []emptyService {
	var found []emptyService
	for _, service := range selectingServices(u) {
		if len(u.SelectedBy(service)) > 0 || mayHaveOtherPods(u, service, 0) || isServedElsewhere(u, service) {
			continue
		}
		if empty, lost := lostPods(u, service); lost {
			found = append(found, empty)
		} else if empty, misses := nearMiss(u, service); misses && !mayBeOperated(u, service) {
			found = append(found, empty)
		}
	}
	return found
}

// misses returns the pairs of a Service's selector that a workload's pods lack.
func misses(service *model.Object, w *facts.Workload) []*model.Value {
	return slices.DeleteFunc(slices.Clone(service.Body.Get("spec", "selector").Fields()), func(pair *model.Value) bool {
		return pair.Type == model.Null || w.Labels.Get(pair.Key) != nil && w.Labels.Get(pair.Key).Text == pair.Text
	})
}

// isSetLater reports whether pods may get a label at run time, or it is a switch between versions.
func isSetLater(pair *model.Value, w *facts.Workload) bool {
	known := conventions()
	isSide := func(value model.Text) bool {
		return slices.ContainsFunc(strings.Split(string(value), "-"), func(word string) bool { return slices.Contains(known.Sides, word) })
	}
	if label := w.Labels.Get(pair.Key); label != nil {
		return isSide(pair.Text) || isSide(label.Text) || slices.Contains(known.RuntimeValues, string(pair.Text)) && w.Kind == "StatefulSet"
	}
	return isSide(pair.Text) || slices.Contains(known.RuntimeValues, string(pair.Text)) ||
		slices.ContainsFunc(known.RuntimeKeys, func(word string) bool { return strings.Contains(strings.ToLower(pair.Key), word) })
}

func describeMiss(service *model.Object, w *facts.Workload, pair *model.Value) emptyService {
	empty := emptyService{Service: service, Workload: w, Key: pair.Key, Wants: pair.Text, At: pair.At(), Label: w.Labels.At().Or(w.Span)}
	if label := w.Labels.Get(pair.Key); label != nil {
		empty.Has, empty.Label = &label.Text, label.At()
	}
	return empty
}

// lostPods tells of a Service that had pods before the change.
func lostPods(u *facts.Unit, service *model.Object) (_ emptyService, lost bool) {
	past := refs.PastOf(u)
	if past == nil || !isWhole(past.Earlier(service)) || past.MayHide("Deployment", service.Namespace) || past.GainsOperator(service.Namespace) {
		return emptyService{}, false
	}
	before := past.Earlier(service)
	selected := servers(past.Unit, before)
	if len(selected) == 0 {
		return emptyService{}, false
	}
	was := selected[0]
	now, isKnown := past.Later(was.Object)
	w := u.Workload(now)
	if w == nil {
		gone := emptyService{Service: service, Lost: was.Title(), At: service.Body.Nearest("spec", "selector"), Edited: past.BlameRemoval(was.Object)}
		return gone, isKnown
	}
	missed := slices.DeleteFunc(misses(service, w), func(pair *model.Value) bool { return isSetLater(pair, w) })
	if len(missed) == 0 {
		// The labels agree, so one of the two is in another namespace now.
		moved := emptyService{Service: service, Workload: w, Lost: was.Title(), At: service.Body.Nearest("spec", "selector")}
		return moved, len(misses(service, w)) == 0 && w.Namespace.Equal(service.Namespace) == model.No
	}
	pair := missed[0]
	empty := describeMiss(service, w, pair)
	empty.Lost = was.Title()
	if old := before.Body.Get("spec", "selector", pair.Key); old.Str() != pair.Text {
		empty.Was, empty.Edited = old.Str(), past.Blame(service, old, pair)
	} else {
		empty.Was, empty.Edited = pair.Text, past.Blame(w.Object, was.Labels.Get(pair.Key), w.Labels.Get(pair.Key))
	}
	return empty, true
}

// nearMiss tells of the workload beside a Service that has all of its labels but one.
func nearMiss(u *facts.Unit, service *model.Object) (_ emptyService, found bool) {
	var candidates []emptyService
	for _, w := range neighbours(u, service) {
		missed := misses(service, w)
		if len(missed) != 1 || w.Inferred || isBatch(w) {
			continue
		}
		if isSetLater(missed[0], w) {
			return emptyService{}, false
		}
		empty := describeMiss(service, w, missed[0])
		empty.IsSlip = empty.Has != nil && len(near.Index([]string{empty.Has.String()}).Near(empty.Wants.String())) > 0
		if empty.IsSlip || w.Name == service.Name || isSameApplication(service, missed[0]) && !isAnotherPart(w, empty.Has) {
			candidates = append(candidates, empty)
		}
	}
	if len(candidates) == 0 {
		return emptyService{}, false
	}
	best := candidates[max(0, slices.IndexFunc(candidates, func(e emptyService) bool { return e.IsSlip || e.Workload.Name == service.Name }))]
	// A near value may also be that of a sibling, which has a Service of its own.
	best.IsSlip = best.IsSlip && len(candidates) == 1 && len(u.Services(best.Workload)) == 0
	return best, true
}

// isSameApplication reports whether the labels that a selector does find name an application, and the missed one does not.
func isSameApplication(service *model.Object, missed *model.Value) bool {
	isIdentity := func(pair *model.Value) bool { return slices.Contains(conventions().Identities, pair.Key) }
	return !isIdentity(missed) && slices.ContainsFunc(service.Body.Get("spec", "selector").Fields(), isIdentity)
}

// isAnotherPart reports whether a workload may be one part of an application, and the Service
// that of another: it is named after its own value, or no deployer shows that there is no other.
func isAnotherPart(w *facts.Workload, value *model.Text) bool {
	return w.Step.Deployer.Tool == model.ToolUnknown || value != nil && strings.HasSuffix("-"+string(w.Name), "-"+string(*value))
}

type label struct {
	key   string
	value model.Text
}

// neighbours returns the workloads beside a Service that may miss it by one label: those
// with its name, those with one of two of its labels, and else the first few.
func neighbours(u *facts.Unit, service *model.Object) []*facts.Workload {
	index := workloadsOf(u)
	found := index[label{value: service.Name}].First(service.Namespace, mostCompared)
	for _, pair := range service.Body.Get("spec", "selector").Fields() {
		found = append(found, index[label{pair.Key, pair.Text}].First(service.Namespace, mostCompared)...)
	}
	found = append(found, index[label{}].First(service.Namespace, mostCompared)...)
	slices.SortFunc(found, func(a, b *facts.Workload) int { return a.ID - b.ID })
	return slices.DeleteFunc(slices.Compact(found), func(w *facts.Workload) bool {
		return w.Step.Cluster != service.Step.Cluster || !facts.SameNamespace(w.Namespace, service.Namespace) || w.Step.Excludes(service.Step)
	})
}

// workloadsOf indexes workloads by each label, by their name with no key, and all under the empty label.
var workloadsOf = facts.PerUnit(func(u *facts.Unit) map[label]*facts.ByNamespace[*facts.Workload] {
	index := map[label]*facts.ByNamespace[*facts.Workload]{}
	for _, w := range u.Workloads {
		keys := []label{{}, {value: w.Name}}
		for _, field := range w.Labels.Fields() {
			keys = append(keys, label{field.Key, field.Text})
		}
		for _, key := range keys {
			index[key] = index[key].With(w.Namespace, w)
		}
	}
	return index
})

// mayBeOperated reports whether a gap or an operator may bring the pods. An operator's
// are labelled with the name of their custom resource.
func mayBeOperated(u *facts.Unit, service *model.Object) bool {
	return slices.ContainsFunc(service.Body.Get("spec", "selector").Fields(), func(pair *model.Value) bool {
		pods := u.Resolve(service.Step, model.Ref{Kind: "Pod", Name: pair.Text, Namespace: service.Namespace})
		return len(pods.Gaps)+len(pods.Operators) > 0 || pods.Outside
	})
}

// isServedElsewhere reports whether another unit has pods for a Service. One that has the Service too is another environment.
func isServedElsewhere(u *facts.Unit, service *model.Object) bool {
	selector := service.Body.Get("spec", "selector")
	holders := refs.InOtherUnits(u, facts.RefTo(service))
	return slices.ContainsFunc(selector.Fields(), func(pair *model.Value) bool {
		return slices.ContainsFunc(allPods(u.Project)[label{pair.Key, pair.Text}].First(service.Namespace, mostCompared), func(p pods) bool {
			return p.unit != u.Unit && facts.MatchesLabels(selector, p.labels) == model.Yes &&
				!slices.ContainsFunc(holders, func(holder refs.Supply) bool { return holder.Unit == p.unit })
		})
	})
}

type pods struct {
	unit   *model.Unit
	labels *model.Value
}

var allPods = facts.PerProject(func(project *facts.Project) map[label]*facts.ByNamespace[pods] {
	index := map[label]*facts.ByNamespace[pods]{}
	for _, unit := range project.Units {
		for _, object := range unit.Objects {
			if kind, runsPods := object.WorkloadKind(); runsPods {
				labels := object.Body.Get(kind.TemplatePath...).Get("metadata", "labels")
				for _, field := range labels.Fields() {
					key := label{field.Key, field.Text}
					index[key] = index[key].With(object.Namespace, pods{unit, labels})
				}
			}
		}
	}
	return index
})
