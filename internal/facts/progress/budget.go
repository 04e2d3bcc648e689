package progress

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/rolllint/rolllint/internal/facts"
	"github.com/rolllint/rolllint/internal/model"
)

// Budget is a PodDisruptionBudget with the pods that it covers.
type Budget struct {
	// Field is "minAvailable" or "maxUnavailable", and Limit is its value.
	Field string
	Limit model.Setting[intstr.IntOrString]
	// Workloads run at least Pods pods together, of which Evictions may go at once.
	Workloads       []*facts.Workload
	Pods, Evictions int
}

// BudgetOf works out a budget as the disruption controller does, which rounds a
// percentage up. ok is false if it selects nothing, or a number is unknown.
func BudgetOf(u *facts.Unit, object *model.Object) (b Budget, ok bool) {
	spec := object.Body.Get("spec")
	b = Budget{Field: "maxUnavailable", Limit: facts.AsIntOrPercent(spec.Field("maxUnavailable")), Workloads: u.SelectedBy(object)}
	if b.Limit.State == model.Absent {
		b.Field, b.Limit = "minAvailable", facts.AsIntOrPercent(spec.Get("minAvailable"))
	}
	// The pods of a Job come and go, and a drain passes over those of a DaemonSet.
	b.Workloads = slices.DeleteFunc(b.Workloads, func(w *facts.Workload) bool { return w.Kind == "Job" || w.Kind == "CronJob" })
	for _, w := range b.Workloads {
		fewest := Fewest(u, w)
		if !fewest.Known() || ignoresReplicas(w) && AutoscalerOf(u, w) == nil {
			return b, false
		}
		b.Pods += fewest.Value
	}
	if !b.Limit.Known() || b.Pods == 0 {
		return b, false
	}
	limit, _ := intstr.GetScaledValueFromIntOrPercent(&b.Limit.Value, b.Pods, true) // It was validated when it was read.
	if b.Evictions = limit; b.Field == "minAvailable" {
		b.Evictions = max(b.Pods-limit, 0)
		return b, b.Limit.Value.StrVal == "100%" || !maySelectMore(u, object)
	}
	return b, true
}

// maySelectMore reports whether a budget may cover pods that are not counted.
func maySelectMore(u *facts.Unit, budget *model.Object) bool {
	selector := budget.Body.Get("spec", "selector")
	if len(selector.Get("matchLabels").Fields()) == 0 && len(selector.Get("matchExpressions").Elements()) == 0 {
		return true
	}
	return slices.ContainsFunc(u.Workloads, func(w *facts.Workload) bool {
		return w.Step.Cluster == budget.Step.Cluster && facts.SameNamespace(w.Namespace, budget.Namespace) &&
			(!w.Inferred || w.Step == budget.Step) && facts.Matches(selector, w.Labels) == model.Maybe
	})
}
