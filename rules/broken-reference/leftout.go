package brokenreference

import (
	"path"
	"slices"
	"strings"

	"github.com/rolllint/rolllint/internal/facts"
	"github.com/rolllint/rolllint/internal/facts/deployers"
	"github.com/rolllint/rolllint/internal/facts/refs"
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/source"
)

// ofUnlisted looks for a manifest that nothing applies, in the folder of a kustomization that needs it.
func ofUnlisted(u *facts.Unit, r reference) *missingObject {
	if !slices.Contains([]model.Tool{model.ToolKustomize, model.ToolFlux, model.ToolFluxHelm, model.ToolArgoCD}, r.step.Deployer.Tool) || r.at.IsZero() {
		return nil
	}
	var beside *refs.Supply
	for _, supply := range refs.InOtherUnits(u, r.Ref) {
		switch {
		case supply.By.Step.Deployer.Tool != model.ToolUnknown:
			if !usage(u.Project).used[supply.By] {
				return nil
			}
		case isDeployable(supply, r.step):
			if dir := path.Dir(supply.By.Span.File.Path); dir == supply.Unit.Path && hasKustomization(u, dir) && (dir == path.Dir(r.at.File.Path) || dir == u.Path) {
				beside = &supply
			}
		}
	}
	if beside == nil {
		return nil
	}
	return &missingObject{Cause: unlisted, Other: &beside.Ref, Source: beside.By}
}

func hasKustomization(u *facts.Unit, dir string) bool {
	return slices.ContainsFunc([]string{"kustomization.yaml", "kustomization.yml", "Kustomization"}, func(name string) bool {
		return u.Project.Repo.IsFile(path.Join(dir, name))
	})
}

// isDeployable is false for what a person applies: a Secret, unless it is encrypted for Flux, and the file of a one-off Job.
func isDeployable(supply refs.Supply, by *model.Step) bool {
	decrypts := by.Deployer.Tool == model.ToolFlux || by.Deployer.Tool == model.ToolFluxHelm
	withJob := slices.ContainsFunc(supply.By.Step.Objects, func(other *model.Object) bool { return other.Kind == "Job" })
	return !supply.By.Span.IsZero() && !withJob && (supply.By.Kind != "Secret" || supply.By.Body.Field("sops") != nil && decrypts)
}

// ofSibling looks for another environment in which the same line of the same workload leads to an object.
func ofSibling(u *facts.Unit, r reference) *missingObject {
	// A chart's values turn an object off in order to bring one's own.
	if r.user == nil || deployers.TraitsOf(r.step.Deployer.Tool).Helm && r.Kind != "ConfigMap" {
		return nil
	}
	all := usage(u.Project)
	sibling, found := all.bySite[siteOf(r)]
	if !found || !strings.Contains(string(sibling.Name), string(r.Name)) || r.Kind == "Namespace" && sibling.Name != r.Name ||
		slices.ContainsFunc(refs.InOtherUnits(u, r.Ref), func(supply refs.Supply) bool { return !all.used[supply.By] }) {
		return nil
	}
	// One environment often has its own stand-in for what an administrator makes for another.
	isOwn := sibling.By.Span.IsZero() || source.Within(sibling.Unit.Path, sibling.By.Span.File.Path)
	// One that is in the same base has been taken out by a patch, on purpose.
	isTakenOut := !isOwn && !r.at.IsZero() && path.Dir(sibling.By.Span.File.Path) == path.Dir(r.at.File.Path)
	if (r.Kind == "Secret" || !facts.Namespaced(r.Kind)) && isOwn || r.Kind == "Namespace" && isTakenOut {
		return nil
	}
	return &missingObject{Cause: leftOut, Other: &sibling.Ref, Source: sibling.By, Sibling: u.Project.Name(sibling.Unit)}
}

// site is a field of a declaration, which several environments may share.
type site struct {
	declaration source.Span
	kind, path  string
}

func siteOf(r reference) site { return site{r.user.Span, r.Kind, strings.Join(r.path, ".")} }

// usages is what the references of all units lead to.
type usages struct {
	bySite map[site]refs.Supply
	// used holds what its own unit refers to. Anything else may be there for another unit.
	used map[*model.Object]bool
}

var usage = facts.PerProject(func(project *facts.Project) usages {
	all := usages{bySite: map[site]refs.Supply{}, used: map[*model.Object]bool{}}
	for _, unit := range project.Units {
		u := project.Index(unit)
		for _, r := range referencesOf(u) {
			suppliers := u.Find(r.step, r.Ref)
			for _, made := range u.Made(r.step, r.Ref) {
				suppliers = append(suppliers, made.By)
			}
			for _, by := range suppliers {
				all.used[by] = true
				if r.user != nil && !by.Implicit && !by.Inferred && isEnvironment(u) {
					all.bySite[siteOf(r)] = refs.Supply{Ref: r.Ref, By: by, Unit: unit}
				}
			}
		}
	}
	return all
})

// isEnvironment is false for a test or an example, which brings all that it needs.
var isEnvironment = facts.PerUnit(func(u *facts.Unit) bool {
	role, _ := u.Role(nil, u.Project.Repo.Unread(u.Path+"/_"))
	return role == model.RoleDeployed && len(facts.ClusterMakers(u)) == 0
})
