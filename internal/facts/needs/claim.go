package needs

import (
	"slices"

	"github.com/rolllint/rolllint/internal/facts"
	"github.com/rolllint/rolllint/internal/model"
)

// lateClasses bind on first use where k3s, EKS, GKE and AKS install them.
var lateClasses = []model.Text{"local-path", "gp2", "standard-rwo", "premium-rwo", "managed-csi", "managed-csi-premium"}

// claimBlocker returns the consumers of a claim that binds only when a pod mounts it.
func claimBlocker(u *facts.Unit, claim *model.Object) Blocker {
	spec := claim.Body.Get("spec")
	blocker := Blocker{Cause: Claim}
	if spec.Get("volumeName") != nil || preBound(u, claim) {
		return blocker
	}
	className := spec.Get("storageClassName")
	if class := storageClass(u, claim, className); class != nil {
		mode := class.Body.Get("volumeBindingMode")
		if !mode.AsString().Is("WaitForFirstConsumer") {
			return blocker
		}
		blocker.At = mode.At()
	} else if blocker.At, blocker.Presumed = className.At(), true; !slices.Contains(lateClasses, className.Str()) {
		return blocker
	}
	for _, w := range claimUsers(u)[claim.Name] {
		if w.Step.Cluster == claim.Step.Cluster && facts.SameNamespace(w.Namespace, claim.Namespace) {
			blocker.Providers = append(blocker.Providers, objectParty(w.Object))
		}
	}
	for _, in := range installs(u) {
		if in.Step.Release != nil && namesClaim(in.Step.Release.Values, claim.Name) {
			blocker.Providers = append(blocker.Providers, in.Party)
		}
	}
	runsAtOnce := func(user Party) bool { return user.Object == nil || user.Object.Kind != "CronJob" }
	if !slices.ContainsFunc(blocker.Providers, runsAtOnce) {
		blocker.Cause = Schedule
	}
	return blocker
}

func storageClass(u *facts.Unit, claim *model.Object, name *model.Value) *model.Object {
	for _, class := range u.OfKind("StorageClass") {
		isDefault := class.Annotation("storageclass.kubernetes.io/is-default-class").AsBool().Is(true)
		if class.Step.Cluster == claim.Step.Cluster && (name == nil && isDefault || name != nil && class.Name.Equal(name.Text) == model.Yes) {
			return class
		}
	}
	return nil
}

func preBound(u *facts.Unit, claim *model.Object) bool {
	return slices.ContainsFunc(u.OfKind("PersistentVolume"), func(volume *model.Object) bool {
		name := volume.Body.Get("spec", "claimRef", "name")
		return name != nil && name.Text.Equal(claim.Name) != model.No
	})
}

var claimUsers = facts.PerUnit(func(u *facts.Unit) map[model.Text][]*facts.Workload {
	users := map[model.Text][]*facts.Workload{}
	for _, w := range u.Workloads {
		for _, use := range w.Uses() {
			if use.Kind == "PersistentVolumeClaim" {
				users[use.Name.Text] = append(users[use.Name.Text], w)
			}
		}
	}
	return users
})

func namesClaim(values *model.Value, name model.Text) bool {
	if values == nil {
		return false
	}
	return (values.Key == "existingClaim" || values.Key == "claimName") && values.Text.Equal(name) == model.Yes ||
		slices.ContainsFunc(values.Items, func(item *model.Value) bool { return namesClaim(item, name) })
}
