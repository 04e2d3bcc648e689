package changenotapplied

import (
	"slices"

	"github.com/rolllint/rolllint/internal/facts"
	"github.com/rolllint/rolllint/internal/facts/plan"
	"github.com/rolllint/rolllint/internal/facts/revision"
	"github.com/rolllint/rolllint/internal/judge/subjects"
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/source"
)

// staleConfig is a changed ConfigMap or Secret that running pods do not read again.
type staleConfig struct {
	subjects.Edit
	Readers []reader `json:"readers"`
}

// reader is a workload that reads some keys only when a container starts.
type reader struct {
	Workload *model.Object `json:"workload"`
	How      facts.Reading `json:"how"`
	At       source.Span   `json:"at"`
	// key is empty for all.
	key model.Text
}

type config struct {
	kind string
	name model.Text
}

func staleConfigs(u *facts.Unit) []staleConfig {
	var found []staleConfig
	for _, a := range plan.Of(u) {
		if a.Before == nil || a.After == nil || a.In.After != u.Unit || a.Effect != plan.Updated && a.Effect != plan.Replaced ||
			a.After.Kind != "ConfigMap" && a.After.Kind != "Secret" || a.After.Step.Deployer.Tool == model.ToolPulumi {
			continue
		}
		changed := changedKeys(a)
		if len(changed) == 0 {
			continue
		}
		var stale staleConfig
		var deciding []revision.Field
		for _, r := range readers(u)[config{a.After.Kind, a.After.Name}] {
			read := slices.DeleteFunc(slices.Clone(changed), func(f revision.Field) bool { return r.key != "" && string(r.key) != f.Path[1] })
			isListed := len(stale.Readers) > 0 && stale.Readers[len(stale.Readers)-1].Workload == r.Workload
			if len(read) > 0 && !isListed && isBeside(r.Workload, a.After) && !mayRestart(u, a.In, u.Workload(r.Workload)) {
				if stale.Readers = append(stale.Readers, r); deciding == nil {
					deciding = read
				}
			}
		}
		if len(stale.Readers) == 0 {
			continue
		}
		if stale.Edit = subjects.NewEdit(a, plan.Reason{Deciding: deciding}); a.After.Body.Field("sops") != nil {
			stale.Doubts = append(slices.Clip(stale.Doubts), "its data is encrypted, and may only have been encrypted again")
		}
		found = append(found, stale)
	}
	return found
}

func changedKeys(a *plan.Action) []revision.Field {
	return slices.DeleteFunc(slices.Clone(a.Fields), func(f revision.Field) bool {
		// Terraform's Secret data is unknown on purpose, so how it is written has to do.
		isHidden := a.After.Kind == "Secret" && a.After.Step.Address != ""
		return len(f.Path) != 2 || !f.Under("data") && !f.Under("stringData") && !f.Under("binaryData") || f.Unknown && !isHidden
	})
}

func isBeside(workload, object *model.Object) bool {
	return workload.Step.Cluster == object.Step.Cluster && facts.SameNamespace(workload.Namespace, object.Namespace)
}

var readers = facts.PerUnit(func(u *facts.Unit) map[config][]reader {
	found := map[config][]reader{}
	for _, w := range u.Workloads {
		if !model.KindOf(w.Kind).Rolls || w.Inferred || w.Doubtful || w.Replicas.Is(0) {
			continue
		}
		for _, read := range w.StartupReads() {
			at := config{read.Kind, read.Name.Text}
			found[at] = append(found[at], reader{w.Object, read.How, read.Name.At(), read.Key})
		}
	}
	return found
})

// mayRestart reports whether the deploy, or a controller, may give a workload new pods.
func mayRestart(u *facts.Unit, e *revision.Environment, w *facts.Workload) bool {
	earlier := e.Earlier(w.Object)
	kind, _ := w.WorkloadKind()
	if earlier == nil || !e.SameOwner(earlier, w.Object) || !revision.Equal(earlier.Body.Get(kind.TemplatePath...), w.Template) ||
		w.HasReloader() || w.HasNonce() || w.Step.Options.Replaces && w.Step.Options.Puts || w.Kind == "DeploymentConfig" {
		return true
	}
	// An image, a label or an annotation that is not in view is usually new on each deploy.
	isUnknown := func(v *model.Value) bool { return v.Open || !v.Text.Known() }
	return w.Template.Get("metadata").Any(isUnknown) || !w.Pod.Get("containers").Complete() ||
		w.Pod.Any(func(v *model.Value) bool {
			return (v.Key == "image" || v.Key == "value") && isUnknown(v) && w.Step.Address == ""
		}) ||
		slices.ContainsFunc(interventions(u), func(step *model.Step) bool {
			return step.Action == model.ActionOther || step.DeletesPods() || revision.Uninstalls(step) || plan.Names(step, w.Object)
		})
}

// interventions are the steps that act on what is running, and not through manifests.
var interventions = facts.PerUnit(func(u *facts.Unit) []*model.Step {
	return slices.DeleteFunc(slices.Clone(u.Steps), func(step *model.Step) bool {
		return step.Control.Cleanup || step.Action == model.ActionOther && step.Address != "" || !slices.Contains([]model.Action{
			model.ActionRestart, model.ActionSetImage, model.ActionPatch, model.ActionScale, model.ActionDelete, model.ActionOther,
		}, step.Action)
	})
})
