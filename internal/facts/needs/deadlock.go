package needs

import (
	"slices"
	"strings"

	"github.com/rolllint/rolllint/internal/deployers"
	"github.com/rolllint/rolllint/internal/facts"
	"github.com/rolllint/rolllint/internal/facts/order"
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/source"
)

// Cause is why a wait cannot end.
type Cause string

// The causes of a deadlock.
const (
	// Reference: the awaited pods need an object.
	Reference Cause = "reference"
	// Claim: the awaited claim binds only when a pod mounts it.
	Claim Cause = "claim"
	// Target: the awaited object is not there yet.
	Target Cause = "target"
	// Cycle: the declared order is itself a circle.
	Cycle Cause = "cycle"
)

// Blocker is something that a wait needs.
type Blocker struct {
	Cause Cause
	Await *facts.Await
	// Providers are those of which one is enough.
	Providers []Party
	// At is the field that makes the need.
	At source.Span
	// Presumed marks a need that rests on a storage class out of view.
	Presumed bool
}

// Deadlock is a cycle of waiting. If a Blocker is a part of it, the first link is that one's.
type Deadlock struct {
	Blocker
	Links []order.Link
}

// Deadlocks returns the cycles in which a first deploy sticks.
func Deadlocks(u *facts.Unit) []Deadlock {
	var blockers []Blocker
	for _, await := range u.Awaits() {
		if await.On == model.Yes && runsOnInstall(await.Step) && await.Step.Manner.Tolerated.IsZero() && !await.Step.Manner.Cleanup {
			blockers = append(blockers, blockersOf(u, await)...)
		}
	}
	needs := make([]order.Need, len(blockers))
	for i, blocker := range blockers {
		needs[i].Waiter = blocker.Await.Step
		for _, provider := range blocker.Providers {
			needs[i].Providers = append(needs[i].Providers, provider.Step)
		}
	}
	var found []Deadlock
	for _, links := range u.Order().Deadlocks(needs) {
		if i := slices.IndexFunc(links, func(link order.Link) bool { return link.Need >= 0 }); i >= 0 {
			if blocker := blockers[links[i].Need]; !mayExistAlready(u, blocker) {
				found = append(found, Deadlock{Blocker: blocker, Links: slices.Concat(links[i:], links[:i])})
			}
			continue
		}
		// Terraform and Pulumi refuse a cycle themselves.
		i := slices.IndexFunc(links, func(link order.Link) bool { return slices.Contains(link.Step.After, link.Next) })
		if i >= 0 && traitsOf(links[i].Step).Reconciles {
			found = append(found, Deadlock{Blocker: Blocker{Cause: Cycle}, Links: slices.Concat(links[i:], links[:i])})
		}
	}
	return found
}

// runsOnInstall leaves out upgrade-only hooks, which find the old objects.
func runsOnInstall(step *model.Step) bool {
	return len(step.Hook) == 0 || slices.ContainsFunc(step.Hook, func(event string) bool {
		return strings.HasSuffix(event, "-install") || strings.HasSuffix(event, "Sync")
	})
}

func blockersOf(u *facts.Unit, await *facts.Await) []Blocker {
	var blockers []Blocker
	add := func(blocker Blocker) {
		if blocker.Await = await; len(blocker.Providers) > 0 {
			blockers = append(blockers, blocker)
		}
	}
	switch w := await.Workload; {
	case await.Object == nil:
		if await.Target.Name != "" && await.Proves.AtLeast(deployers.Running) && !await.Step.Manner.Conditional {
			add(Blocker{Cause: Target, Providers: parties(u.Find(await.Step, await.Target)), At: await.Step.Span})
		}
	case await.Holds != model.Yes:
	case await.Object.Kind == "PersistentVolumeClaim":
		add(claimBlocker(u, await.Object))
	case w != nil && !w.Replicas.Is(0) && !w.Body.Get("spec", "suspend").AsBool().Is(true):
		for _, use := range w.Uses() {
			if use.Kind != "ServiceAccount" || use.Name.Text != "default" {
				add(Blocker{Cause: Reference, Providers: parties(providersOf(u, w.Object, use)), At: use.Name.KeySpan.Through(use.Name.Span)})
			}
		}
	}
	return blockers
}

func parties(objects []*model.Object) []Party {
	var found []Party
	for _, object := range objects {
		if object.Adopts {
			return nil
		}
		found = append(found, objectParty(object))
	}
	return found
}

// providersOf includes the objects from which an operator makes a Secret.
func providersOf(u *facts.Unit, user *model.Object, use facts.Use) []*model.Object {
	found := u.Beside(user, use.Kind, use.Name.Text)
	if use.Kind == "Secret" {
		for _, maker := range secretMakers(u)[use.Name.Text] {
			if maker.Step.Cluster == user.Step.Cluster && facts.SameNamespace(maker.Namespace, user.Namespace) {
				found = append(found, maker)
			}
		}
	}
	return found
}

var secretMakers = facts.PerUnit(func(u *facts.Unit) map[model.Text][]*model.Object {
	makers := map[model.Text][]*model.Object{}
	for _, object := range slices.Concat(u.OfKind("ExternalSecret"), u.OfKind("SealedSecret"), u.OfKind("Certificate")) {
		name := object.Name
		for _, field := range []*model.Value{object.Body.Get("spec", "target", "name"), object.Body.Get("spec", "secretName")} {
			if field != nil {
				name = field.Text
			}
		}
		makers[name] = append(makers[name], object)
	}
	return makers
})

// mayExistAlready reports whether a script gives a sign that the needed object
// comes from somewhere else before the wait.
func mayExistAlready(u *facts.Unit, blocker Blocker) bool {
	waiter, provider := blocker.Await.Step, blocker.Providers[0]
	if inGraph(waiter) || traitsOf(waiter).Reconciles || order.Top(waiter) == order.Top(provider.Step) {
		return false
	}
	return u.Partial || provider.Step.Manner.Conditional || slices.ContainsFunc(u.Order().Leaders(provider.Step), func(step *model.Step) bool {
		unknown := len(step.Unseen) > 0 || step.Action == model.ActionOther
		return unknown && u.Order().Before(step, waiter) || provider.Object != nil && step != waiter && names(step, provider.Object)
	})
}
