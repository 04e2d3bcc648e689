package gates

import (
	"slices"
	"sync"

	"github.com/rolllint/rolllint/internal/facts"
	"github.com/rolllint/rolllint/internal/model"
)

const versionKind = "ClusterVersion"

// upgradeStates are a cluster whose upgrade is asked for, is under way, and is done.
type upgradeStates struct{ requested, started, done state }

var upgrade = sync.OnceValue(func() upgradeStates {
	requested := state{}.with(map[string]sample{
		"spec.desiredUpdate.version": fresh, "spec.desiredUpdate.image": fresh, "status.desired.version": stale, "status.desired.image": stale,
		"status.history.0.version": stale, "status.history.0.image": stale, "status.history.0.state": "Completed",
		"status.history.0.completionTime": "a time", "status.history.*.state": "Completed", "status.history.*.version": stale,
		"status.conditions.Available.status": "True", "status.conditions.Progressing.status": "False", "status.conditions.Failing.status": "False",
	}, versionKind)
	done := requested.with(map[string]sample{
		"status.desired.version": fresh, "status.desired.image": fresh, "status.history.0.version": fresh, "status.history.0.image": fresh,
		"status.history.*.version": fresh,
	}, versionKind)
	started := done.with(map[string]sample{
		"status.history.0.state": "Partial", "status.history.0.completionTime": absent, "status.conditions.Progressing.status": "True",
		// Any entry is taken for the one that has the new version.
		"status.history.*.state": "Partial",
	}, versionKind)
	return upgradeStates{requested, started, done}
})

// EarlyUpgrade is a gate on the ClusterVersion that passes before an upgrade is done.
type EarlyUpgrade struct {
	*Gate
	Target model.Ref
	// Request is the step that asks for the upgrade, if it is in sight.
	Request *model.Step
	// Started says that the gate waits for the upgrade to begin. Without it, it passes at once.
	Started bool
	// Sure is false if the gate may be meant for an installation.
	Sure bool
}

// EarlyUpgrades judges the gates after each upgrade, or all of them if none is in sight.
func EarlyUpgrades(u *facts.Unit) []EarlyUpgrade {
	gates := gatesOn(u, versionKind)
	if len(gates) == 0 {
		return nil
	}
	var found []EarlyUpgrade
	requests := filter(u.Steps, requestsUpgrade)
	for _, request := range requests {
		later := filter(gates, func(g *Gate) bool { return follows(u, request, g.Step) })
		if early, ok := judgeUpgrade(later); ok && !waitsOutOfView(u, request) {
			early.Request, early.Sure = request, true
			found = append(found, early)
		}
	}
	if len(requests) > 0 {
		return found
	}
	early, ok := judgeUpgrade(gates)
	if !ok || waitsOutOfView(u, early.Step) || !early.reads("desired", "history") || mentions(early.Title, "start", "accept", "trigger") {
		return nil
	}
	if states := upgrade(); early.passes(states.requested).And(early.passes(states.started)) == model.Yes && early.Once() {
		return nil // It only needs some version, and tells no two apart.
	}
	named := mentions(u.Path+" "+u.Variant+" "+early.Title, "upgrad", "update")
	onlyVersion := !slices.ContainsFunc(early.Reads, func(read model.Read) bool { return read.Target.Kind != versionKind })
	if early.Once() && (!named || !onlyVersion) {
		return nil
	}
	early.Sure = named || early.Started
	return []EarlyUpgrade{early}
}

func requestsUpgrade(step *model.Step) bool {
	if step.Action != model.ActionPatch && step.Action != model.ActionApply {
		return step.Action == model.ActionUpgradeCluster
	}
	return slices.ContainsFunc(step.Objects, func(object *model.Object) bool {
		return object.Kind == versionKind && object.Body.Get("spec", "desiredUpdate").Present() == model.Yes
	})
}

func judgeUpgrade(gates []*Gate) (EarlyUpgrade, bool) {
	states := upgrade()
	over := outlasted(gates, states.requested, states.started)
	if len(gates) == 0 || over == 2 {
		return EarlyUpgrade{}, false
	}
	last := gates[len(gates)-1]
	early := EarlyUpgrade{Gate: last, Target: last.targets(versionKind)[0], Started: over == 1 && last.passes(states.started) == model.Yes}
	return early, last.passes(states.done) == model.Yes && last.reads("desired", "history", "conditions.")
}
