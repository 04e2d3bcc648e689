package gates

import (
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rolllint/rolllint/internal/facts"
	"github.com/rolllint/rolllint/internal/logic"
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/source"
)

const (
	poolKind      = "MachineConfigPool"
	annotation    = "metadata.annotations.machineconfiguration.openshift.io/"
	statusName    = "status.configuration.name"
	specName      = "spec.configuration.name"
	currentConfig = annotation + "currentconfig"
	desiredConfig = annotation + "desiredconfig"
)

// poolStates are a pool whose new config is not rendered yet, and one in
// mid-rollout, each with a node whose turn has not come. updating has no node.
type poolStates struct{ applied, rolling, updating state }

var pool = sync.OnceValue(func() poolStates {
	settled := state{}.with(map[string]sample{
		"metadata.generation": stale, "status.observedGeneration": stale, specName: stale, statusName: stale,
		"spec.configuration.source": stale, "spec.configuration.source.*": stale, "spec.configuration.source.*.name": stale,
		"status.configuration.source": stale, "status.configuration.source.*": stale, "status.configuration.source.*.name": stale,
		"status.machineCount": wanted, "status.updatedMachineCount": wanted, "status.readyMachineCount": wanted,
		"status.unavailableMachineCount": zero, "status.degradedMachineCount": zero, "spec.paused": absent,
		"status.conditions.Updated.status": "True", "status.conditions.Updating.status": "False", "status.conditions.Degraded.status": "False",
		"status.conditions.NodeDegraded.status": "False", "status.conditions.RenderDegraded.status": "False",
	}, poolKind)
	updating := settled.with(map[string]sample{
		"metadata.generation": fresh, "status.observedGeneration": fresh, specName: fresh,
		"spec.configuration.source": fresh, "spec.configuration.source.*": fresh, "spec.configuration.source.*.name": fresh,
		"status.updatedMachineCount": fewer, "status.readyMachineCount": fewer, "status.unavailableMachineCount": fewer,
		"status.conditions.Updated.status": "False", "status.conditions.Updating.status": "True",
	}, poolKind)
	node := map[string]sample{
		currentConfig: stale, desiredConfig: stale, annotation + "state": "Done",
		"status.conditions.Ready.status": "True", "spec.unschedulable": absent,
	}
	return poolStates{applied: settled.with(node, "Node"), rolling: updating.with(node, "Node"), updating: updating}
})

// PoolComparison is a test of a node's config against the name in its pool's status.
type PoolComparison struct {
	*Gate
	Pool, Node model.Read
	At         source.Span
}

// PoolComparisons finds those that can decide a gate while the pool is updating.
func PoolComparisons(u *facts.Unit) []PoolComparison {
	var found []PoolComparison
	for _, gate := range Of(u) {
		for _, test := range slices.Concat(tests(gate.Wait.Gate.Pass), tests(gate.Wait.Gate.Fail)) {
			comparison, ok := poolComparison(gate, test)
			seen := slices.ContainsFunc(found, func(other PoolComparison) bool { return other.Pool.Span == comparison.Pool.Span })
			if ok && !seen && decides(gate, test) && !meansOldConfig(u, comparison) {
				found = append(found, comparison)
			}
		}
	}
	return found
}

func poolComparison(gate *Gate, test *model.Condition) (PoolComparison, bool) {
	if test.Op != model.OpEqual && test.Op != model.OpContains {
		return PoolComparison{}, false
	}
	find := func(operand model.Operand, paths ...string) (model.Read, bool) {
		for _, read := range primary(operand) {
			if slices.Contains(paths, dotted(read)) {
				return read, true
			}
		}
		return model.Read{}, false
	}
	for _, sides := range [][2]model.Operand{{test.Left, test.Right}, {test.Right, test.Left}} {
		status, readsStatus := find(sides[0], statusName)
		_, readsSpec := find(sides[0], specName)
		node, readsNode := find(sides[1], currentConfig, desiredConfig)
		if readsStatus && !readsSpec && readsNode && (status.Target.Kind == poolKind || status.Target.Kind == "") {
			return PoolComparison{Gate: gate, Pool: status, Node: node, At: test.Span}, true
		}
	}
	return PoolComparison{}, false
}

// decides reports whether a match can let the gate pass in mid-rollout. A wait for
// the two to differ is sound: it waits for the node to leave the old config.
func decides(gate *Gate, test *model.Condition) bool {
	f := newFormulas(pool().updating.test)
	pass, variable := f.of(gate.Wait.Gate.Pass), f.variable(test)
	matching, differing := f.Assume(pass, variable, true), f.Assume(pass, variable, false)
	if gate.Once() {
		return matching != differing
	}
	return f.And(matching, f.Not(differing)) != logic.False
}

// meansOldConfig reports whether the status was read once the pool was known to be
// done, or was saved as the config to which a removal leads back.
func meansOldConfig(u *facts.Unit, c PoolComparison) bool {
	// A test that is made once may well check that a node is on the config it began with.
	if at := c.Pool.Span; c.Once() && !at.IsZero() {
		assignedTo := at.File.Text[at.File.Line(at.From().Line).Start:at.Start]
		if mentions(assignedTo, "old", "prev", "initial", "orig", "before") {
			return true
		}
	}
	done := false
	for _, step := range u.Steps {
		if !u.Order().StartsBefore(step, c.Step) {
			continue
		}
		switch {
		case changedKind(step) != "" && step.Action == model.ActionDelete && step.ID >= c.Pool.Before:
			return true
		case changedKind(step) != "":
			done = false
		case step.ID < c.Pool.Before:
			done = done || step.Action == model.ActionOther && mentions(step.Title, "wait") && mentions(step.Title, "pool", "mcp") ||
				step.Wait.Gate != nil && pool().updating.holds(step.Wait.Gate.Pass) == model.No
		}
	}
	return done
}

// changedKind returns the kind of what a step changes that makes pools roll, or "".
func changedKind(step *model.Step) string {
	if step.Manner.DryRun || !slices.Contains([]model.Action{model.ActionApply, model.ActionCreate, model.ActionPatch, model.ActionDelete}, step.Action) {
		return ""
	}
	refs := slices.Clone(step.Targets)
	for _, object := range step.Objects {
		refs = append(refs, facts.RefTo(object))
	}
	for _, kind := range []string{
		"MachineConfig", "KubeletConfig", "ContainerRuntimeConfig", "PerformanceProfile", "SriovNetworkNodePolicy",
		"ImageContentSourcePolicy", "ImageDigestMirrorSet", "ImageTagMirrorSet", "ClusterImagePolicy", "FeatureGate",
	} {
		// Of a manifest that is out of view, only the name tells: "performance-profile.yaml".
		named := slices.ContainsFunc(step.Unseen, func(name model.Text) bool {
			base := strings.NewReplacer("-", "", "_", "").Replace(path.Base(name.Suffix()))
			return mentions(base, strings.ToLower(kind)) && !mentions(base, "pool", "operator", "crd")
		})
		if named || slices.ContainsFunc(refs, func(ref model.Ref) bool { return ref.Kind == kind }) {
			return kind
		}
	}
	return ""
}

// StalePool is a wait after a change to the nodes that can end before they have it.
type StalePool struct {
	Change *model.Step
	// Kind is what changed, and empty if the manifest is out of view.
	Kind string
	// Gate is nil when Sleep is all that there is.
	Gate  *Gate
	Sleep *model.Step
	// Started says that the render was awaited, but not the end of the rollout.
	Started bool
}

// shortestPoolSleep tells a sleep that stands in for a wait from a mere pause.
const shortestPoolSleep = 30 * time.Second

// StalePools judges what follows each change to the nodes.
func StalePools(u *facts.Unit) []StalePool {
	gates := gatesOn(u, poolKind, "Node", "MachineConfig", "MachineConfigNode", "SriovNetworkNodeState")
	changes := filter(u.Steps, func(step *model.Step) bool {
		return !step.Manner.Cleanup && (changedKind(step) != "" || impliesChange(u, step, gates))
	})
	var found []StalePool
	for _, change := range changes {
		later := filter(gates, func(g *Gate) bool {
			// The state of SR-IOV says nothing about a change of another kind.
			unrelated := len(g.targets("SriovNetworkNodeState")) > 0 && !slices.Contains([]string{"", "SriovNetworkNodePolicy"}, changedKind(change))
			return g.Step != change && !g.Step.Manner.Cleanup && !unrelated && follows(u, change, g.Step)
		})
		overtaken := func(step *model.Step) bool {
			return slices.ContainsFunc(changes, func(next *model.Step) bool { return u.Order().Before(change, next) && u.Order().Before(next, step) })
		}
		weak := StalePool{Change: change, Kind: changedKind(change)}
		if len(later) == 0 {
			weak.Sleep = sleepAfter(u, change, overtaken)
		} else {
			weak.Gate, weak.Started = judgePool(filter(later, func(g *Gate) bool { return !overtaken(g.Step) }))
		}
		if (weak.Gate != nil || weak.Sleep != nil) && !waitsOutOfView(u, change) {
			found = append(found, weak)
		}
	}
	return found
}

// impliesChange takes an apply that is out of view for a change to the nodes if
// a wait for a pool follows, with nothing but other waits in between.
func impliesChange(u *facts.Unit, step *model.Step, gates []*Gate) bool {
	if len(gates) == 0 || len(step.Unseen) == 0 || step.Manner.DryRun || step.Action != model.ActionApply && step.Action != model.ActionCreate {
		return false
	}
	for _, next := range u.Order().Followers(step) {
		if slices.ContainsFunc(gates, func(g *Gate) bool { return g.Step == next && len(g.targets(poolKind)) > 0 }) {
			return true
		}
		if next.Action != model.ActionSleep && next.Action != model.ActionNone {
			return false
		}
	}
	return false
}

func sleepAfter(u *facts.Unit, change *model.Step, overtaken func(*model.Step) bool) *model.Step {
	for _, next := range u.Order().Followers(change) {
		switch {
		case next.Action == model.ActionSleep && next.Sleep.Known() && next.Sleep.Value >= shortestPoolSleep && !overtaken(next):
			return next
		case next.Action != model.ActionSleep:
			return nil
		}
	}
	return nil
}

// judgePool returns the gate at fault, if the gates can all pass too early.
func judgePool(gates []*Gate) (fault *Gate, started bool) {
	states := pool()
	// However it is tested, the health of nodes says nothing of their config.
	gates = filter(gates, func(g *Gate) bool {
		return g.passes(states.applied) == model.Yes || slices.ContainsFunc(g.Reads, func(read model.Read) bool {
			return read.Target.Kind != "Node" || len(read.Path) > 0 && !strings.HasPrefix(dotted(read), "status.conditions")
		})
	})
	waitsForEnd := func(g *Gate) bool { return g.passes(states.rolling) != model.Yes }
	// Equal names are the pool's own test of being done.
	if len(gates) == 0 || slices.ContainsFunc(gates, func(g *Gate) bool { return g.reads("configuration.name") && waitsForEnd(g) }) {
		return nil, false
	}
	switch outlasted(gates, states.applied, states.rolling) {
	case 0:
		if i := slices.IndexFunc(gates, waitsForEnd); i >= 0 {
			return gates[i], false
		}
		if i := slices.IndexFunc(gates, func(g *Gate) bool { return g.reads("status", "annotations") && !g.Once() }); i >= 0 {
			return gates[i], false
		}
	case 1:
		return gates[len(gates)-1], true
	}
	return nil, false
}
