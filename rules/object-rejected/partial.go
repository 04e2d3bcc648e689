package objectrejected

import (
	"slices"
	"strings"

	"github.com/rolllint/rolllint/internal/facts/apiserver"
	"github.com/rolllint/rolllint/internal/facts/deployers"
	"github.com/rolllint/rolllint/internal/model"
)

// partialDoubts is for what a partial object lacks, as an apply merges it into the one that the cluster has.
func (j judge) partialDoubts(refused apiserver.Refusal) []doubt {
	lacks := refused.Reason == apiserver.Required || refused.Reason == apiserver.NotFound || refused.Missing != "" || isOfRollout(refused)
	step := j.object.Step
	if !lacks || step.Action != model.ActionApply || step.Options.Puts || deployers.Of(step).Helm || !j.isPartial() {
		return nil
	}
	return []doubt{{Text: "it sets only a few fields, which is enough if the cluster has the object already", UnlessNew: !mayAmend(j.object)}}
}

// mayAmend reports whether an object is applied in a way that people choose for one that is not theirs.
func mayAmend(object *model.Object) bool {
	step := object.Step
	switch {
	case object.Namespace == "kube-system":
		return true
	case step.Deployer.Tool == model.ToolFlux:
		// Flux applies everything on the server, so that alone shows no intent.
		return object.Annotation("kustomize.toolkit.fluxcd.io/ssa") != nil || object.Annotation("kustomize.toolkit.fluxcd.io/prune") != nil
	}
	return step.Options.ServerSide || strings.Contains(string(object.Annotation("argocd.argoproj.io/sync-options").Str()), "ServerSideApply=true")
}

// isPartial reports whether an object lacks more than a slip explains: all but
// its metadata, both its selector and the labels of its pods, all its containers, or all of a claim but its size.
func (j judge) isPartial() bool {
	body := j.object.Body
	if j.object.Group() == "apps" {
		return body.Get("spec", "selector") == nil && body.Get("spec", "template", "metadata", "labels") == nil ||
			body.Get("spec", "template", "spec") != nil && !body.Any(func(v *model.Value) bool { return v.Key == "image" || v.Key == "containers" })
	}
	if spec := body.Get("spec"); j.object.Kind == "PersistentVolumeClaim" && len(spec.Fields()) == 1 && spec.Get("resources") != nil {
		return true
	}
	return !slices.ContainsFunc(body.Fields(), func(field *model.Value) bool {
		return !slices.Contains([]string{"apiVersion", "kind", "metadata"}, field.Key)
	})
}
