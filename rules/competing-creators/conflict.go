// Package competingcreators finds the objects that two owners create.
package competingcreators

import (
	"slices"

	"github.com/rolllint/rolllint/internal/facts"
	"github.com/rolllint/rolllint/internal/facts/deployers"
	"github.com/rolllint/rolllint/internal/facts/needs"
	"github.com/rolllint/rolllint/internal/facts/order"
	"github.com/rolllint/rolllint/internal/judge/subjects"
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/source"
)

// Subjects are the rule's input.
var Subjects = []subjects.Subject{subjects.Released("rivalry", conflicts), subjects.Define("taken", takenThings)}

// ownerConflict is two creators of one object. First has no step if it is the cluster.
type ownerConflict struct {
	First      subjects.Party `json:"first"`
	Second     subjects.Party `json:"second"`
	Overwrites bool           `json:"overwrites"`
	// OneRelease marks a chart's Namespace and the flag of its own install.
	OneRelease bool `json:"one_release"`
}

// conflicts returns the objects and releases that are created twice, in no order.
func conflicts(u *facts.Unit) []ownerConflict {
	var found []ownerConflict
	for _, object := range u.Objects {
		if !isCreator(object) {
			continue
		}
		if madeByCluster(object) && refusesExisting(object) && (needs.InGraph(object.Step) || deployers.Of(object.Step).Helm) {
			found = append(found, ownerConflict{First: subjects.Party{Title: "the cluster"}, Second: subjects.DescribeParty(needs.ObjectParty(object))})
			continue
		}
		twins := u.Named(object.Kind, object.Name)
		if i := slices.IndexFunc(twins, func(twin *model.Object) bool { return yieldsTo(object, twin) && compete(u, twin, object) }); i >= 0 {
			found = append(found, ownerConflict{
				First: subjects.DescribeParty(needs.ObjectParty(twins[i])), Second: subjects.DescribeParty(needs.ObjectParty(object)),
				Overwrites: !refusesExisting(object) && !refusesExisting(twins[i]),
				OneRelease: object.Implicit && order.Top(object.Step) == order.Top(twins[i].Step),
			})
		}
	}
	return append(found, twinReleases(u)...)
}

func isCreator(object *model.Object) bool {
	step := object.Step
	return needs.TakesEffect(step) && step.InView() && len(step.Hook) == 0 &&
		!object.Adopts && !object.Doubtful && (!object.Inferred || object.Implicit) && object.Namespace.Identified() && !needs.Forgiving(step)
}

// yieldsTo picks one of a pair, so that it is reported once.
func yieldsTo(object, twin *model.Object) bool {
	if object.Implicit != twin.Implicit {
		return object.Implicit
	}
	return twin.ID < object.ID
}

func refusesExisting(object *model.Object) bool {
	step := object.Step
	return !object.Implicit && (step.Action == model.ActionCreate || step.Deployer.Tool == model.ToolTerraformManifest || deployers.Of(step).Helm)
}

func madeByCluster(object *model.Object) bool {
	switch object.Group() + "/" + object.Kind {
	case "/ServiceAccount":
		return object.Name == "default"
	case "/ConfigMap":
		return object.Name == "kube-root-ca.crt"
	case "/Namespace":
		return facts.SystemNamespace(object.Name) && !object.Implicit
	}
	return false
}

func compete(u *facts.Unit, a, b *model.Object) bool {
	if !isCreator(a) || !sameObject(a, b) {
		return false
	}
	harmful := refusesExisting(a) || refusesExisting(b) || !a.Implicit && !b.Implicit && !sameContent(a.Body, b.Body)
	if order.Top(a.Step) == order.Top(b.Step) && a.Implicit != b.Implicit {
		// Helm 3 looks for objects to adopt before it makes the namespace, and then creates the chart's.
		return deployers.Of(a.Step).Helm && isHelm3(a.Step.Deployer)
	}
	// Helm accepts a namespace that is there.
	if b.Implicit && needs.HeldUp(u, a.Step, b.Step) || a.Span == b.Span && source.ForExamples(u.Path) || areAlternatives(u, a.Step, b.Step) {
		return false
	}
	if a.Step == b.Step {
		return harmful && a.Step.Deployer.Tool == model.ToolKubectl && a.Span.File != b.Span.File
	}
	return harmful && sideBySide(u, order.Top(a.Step), order.Top(b.Step)) && !sameRelease(order.Top(a.Step), order.Top(b.Step))
}

// areAlternatives reports whether two steps come from two calls of one module among examples, which are two ways to use it.
func areAlternatives(u *facts.Unit, a, b *model.Step) bool {
	a, b = order.Top(a), order.Top(b)
	return source.ForExamples(u.Path) && len(a.Via) > 0 && len(b.Via) > 0 && a.Via[0] != b.Via[0] && slices.ContainsFunc(u.Steps, func(twin *model.Step) bool {
		return twin.Span == a.Span && len(twin.Via) > 0 && twin.Via[0] == b.Via[0]
	})
}

func isHelm3(deployer model.Deployer) bool {
	return deployer.Tool == model.ToolTerraformHelm || deployer.Tool == model.ToolHelm && deployers.AtLeast(deployer.Version, "4.0.0") == model.No
}

func sideBySide(u *facts.Unit, a, b *model.Step) bool {
	managed := func(step *model.Step) bool {
		return deployers.Of(step).Terraform || needs.IsPulumi(step) || needs.IsPulumi(step.Parent) || step.Deployer.Tool == model.ToolFluxHelm
	}
	return a != b && managed(a) && managed(b) && !a.Control.Conditional && !b.Control.Conditional && !u.Order().Ordered(a, b)
}

func sameRelease(a, b *model.Step) bool {
	return a.Release != nil && b.Release != nil && a.Cluster == b.Cluster &&
		a.Release.Name.Equal(b.Release.Name) == model.Yes && a.Release.Namespace.Equal(b.Release.Namespace) == model.Yes
}

func twinReleases(u *facts.Unit) []ownerConflict {
	var found []ownerConflict
	earlier := map[model.Text][]*model.Step{}
	for _, step := range u.Steps {
		if step.Release == nil || !needs.InGraph(step) {
			continue
		}
		twins := earlier[step.Release.Name]
		if i := slices.IndexFunc(twins, func(twin *model.Step) bool {
			return sameRelease(twin, step) && sideBySide(u, twin, step) && !areAlternatives(u, twin, step)
		}); i >= 0 {
			found = append(found, ownerConflict{First: subjects.DescribeParty(needs.ReleaseParty(twins[i])), Second: subjects.DescribeParty(needs.ReleaseParty(step))})
		}
		earlier[step.Release.Name] = append(twins, step)
	}
	return found
}

func sameContent(a, b *model.Value) bool {
	if a == nil || b == nil || a.Text != b.Text || len(a.Items) != len(b.Items) {
		return a == b
	}
	for i, item := range a.Items {
		other := b.Items[i]
		if a.Type == model.Map {
			other = b.Field(item.Key)
		}
		if !sameContent(item, other) {
			return false
		}
	}
	return true
}
