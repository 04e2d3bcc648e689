package deploychangesnopod

import (
	"regexp"
	"slices"
	"sync"

	"github.com/rolllint/rolllint/internal/facts"
	"github.com/rolllint/rolllint/internal/facts/pipeline"
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/source"
)

// staleCopy is a ConfigMap that an init container copies, in a workload that nothing restarts when it changes.
type staleCopy struct {
	Object *model.Object `json:"object"`
	Config *model.Object `json:"config"`
	At     source.Span   `json:"at"`
	// Template is where a checksum belongs.
	Template source.Span `json:"template"`
	// Precedent is a checksum by which the same deploy restarts other pods.
	Precedent source.Span `json:"precedent"`
}

// staleCopies asks for a precedent, as without one the team may well restart pods by hand.
func staleCopies(u *facts.Unit) []staleCopy {
	var found []staleCopy
	for _, w := range u.Workloads {
		if len(w.InitContainers()) == 0 || !model.KindOf(w.Kind).Rolls || w.Inferred || w.HasReloader() || mayFollowConfig(w) {
			continue
		}
		for _, read := range w.StartupReads() {
			if read.How != facts.ByInitContainer || read.Kind != "ConfigMap" || !isFixed(read.Name) {
				continue
			}
			configs := u.Find(w.Step, model.Ref{Kind: read.Kind, Name: read.Name.Text, Namespace: w.Namespace})
			if len(configs) > 0 && !configs[0].Body.Get("immutable").AsBool().Is(true) && !precedent(u).IsZero() && !slices.ContainsFunc(u.Steps, restarts(w)) {
				found = append(found, staleCopy{
					Object: w.Object, Config: configs[0], At: read.Name.At(),
					Template: w.Template.Nearest("metadata", "annotations").FirstLine(), Precedent: precedent(u),
				})
				break
			}
		}
	}
	return found
}

// isFixed reports whether a name is written out, and ends in no hash or version of the data.
func isFixed(name *model.Value) bool {
	return name.Text.Known() && !name.Span.IsZero() && !hashSuffix().MatchString(string(name.Text))
}

var hashSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`-([0-9a-f]{7,}|[0-9bcdfghkmt]{10}|v?\d+)$`) })

// mayFollowConfig reports whether something in the pod template may change along with a ConfigMap.
func mayFollowConfig(w *facts.Workload) bool {
	annotations := w.Template.Get("metadata", "annotations")
	return w.HasNonce() || !annotations.Complete() || annotations.Any(func(v *model.Value) bool { return !v.Text.Known() }) ||
		w.Template.Any(func(v *model.Value) bool {
			return isChecksum(v.Key) || v.Key == "name" && facts.Mentions(string(v.Text), "checksum", "hash")
		})
}

func restarts(w *facts.Workload) func(*model.Step) bool {
	return func(step *model.Step) bool {
		return step.DeletesPods() || step.Action == model.ActionRestart && pipeline.MayName(step, facts.RefTo(w.Object))
	}
}

// precedent returns a checksum on a pod template, or in a release's values, that the repository itself writes.
var precedent = facts.PerUnit(func(u *facts.Unit) source.Span {
	var places []*model.Value
	for _, w := range u.Workloads {
		places = append(places, w.Template.Get("metadata", "annotations"))
	}
	for _, step := range u.Steps {
		if step.Release != nil && step.Release.Remote {
			places = append(places, step.Release.InView)
		}
	}
	var at source.Span
	for _, place := range places {
		place.Any(func(v *model.Value) bool {
			if written := v.At(); at.IsZero() && isChecksum(v.Key) && v.Type != model.Bool && !isNoHash(v.Text) && !written.IsZero() && !source.Fetched(written.File.Path) {
				at = written.FirstLine()
			}
			return !at.IsZero()
		})
	}
	return at
})
