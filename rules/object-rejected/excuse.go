package objectrejected

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rolllint/rolllint/internal/facts"
	"github.com/rolllint/rolllint/internal/facts/apiserver"
	"github.com/rolllint/rolllint/internal/model"
)

// isExcused reports whether a refusal is not this rule's to report, or is of
// something that will not be sent as it stands.
func (j judge) isExcused(r apiserver.Refusal, verdict apiserver.Verdict) bool {
	object := j.object
	lacks := r.Reason == apiserver.Required || r.Missing != ""
	switch {
	case object.Group() == "apps" && isOfRollout(r) && !lacksOnlySelector(object, r, verdict.Refusals), followsFromSlip(r, verdict.Refusals), copiesRefusedPort(r, verdict.Refusals):
		return true
	case verdict.Definition == nil && !facts.BuiltInGroup(object.Group()) && isAggregated(object.Group()):
		return true
	case object.Step.Deployer.Tool == model.ToolTerraform && !isSentByProvider(r):
		return true
	case r.Field == "metadata.name" && lacks && object.Name != "":
		// The deployer names it.
		return true
	case isLoose(object) && j.isFragment(verdict.Refusals):
		return lacks || r.Reason == apiserver.NotFound || r.Reason == apiserver.UnknownField && strings.HasPrefix(r.Value.Key, "$")
	case r.Reason == apiserver.UnknownField:
		return false
	case r.Reason == apiserver.WrongType || r.Reason == apiserver.Malformed:
		return r.Value.Type != model.Number && apiserver.IsBlank(object, r.Value)
	case apiserver.Published(object) && !j.outlastsBlanks(r):
		return true
	case lacks || r.Reason == apiserver.NotFound:
		return j.isLeftToUser(r)
	}
	return apiserver.IsBlank(object, r.Value)
}

// followsFromBlank reports whether a refusal goes once a person fills in the keys that have a comment for a value.
func (j judge) followsFromBlank(r apiserver.Refusal) bool {
	if tool := j.object.Step.Deployer.Tool; tool != model.ToolKubectl && !isLoose(j.object) || !j.object.Body.Any(isCommentedBlank) {
		return false
	}
	filled := *j.object
	filled.Body = j.object.Body.Rewrite(func(v *model.Value) (*model.Value, bool) {
		if !isCommentedBlank(v) {
			return v, true
		}
		return model.Scalar(model.Hole(""), v.Span).Named(v.Key), false
	})
	return !j.isRefused(&filled, r)
}

func isCommentedBlank(v *model.Value) bool {
	return v.Type == model.Null && !v.KeySpan.IsZero() && strings.Contains(v.KeySpan.File.Line(v.KeySpan.From().Line).Text(), " #")
}

// outlastsBlanks reports whether a refusal stands whatever a chart's user gives for its empty defaults.
func (j judge) outlastsBlanks(r apiserver.Refusal) bool {
	return j.isRefused(apiserver.WithBlanksUnknown(j.object), r)
}

func (j judge) isRefused(variant *model.Object, r apiserver.Refusal) bool {
	return slices.ContainsFunc(j.server.Create(variant).Refusals, func(other apiserver.Refusal) bool {
		return other.Field == r.Field && other.Reason == r.Reason
	})
}

// isOfRollout picks the refusals that rollout-rejected reports.
func isOfRollout(r apiserver.Refusal) bool {
	return slices.ContainsFunc([]string{
		"`selector` does not match", "may not be specified when strategy", "only allowed for updateStrategy",
		"be 0 when", "may not be set when maxUnavailable", "must be greater than minReadySeconds",
	}, func(detail string) bool { return strings.Contains(r.Detail, detail) })
}

// lacksOnlySelector picks the one error that a DaemonSet gets for having no selector.
func lacksOnlySelector(object *model.Object, r apiserver.Refusal, all []apiserver.Refusal) bool {
	return strings.Contains(r.Detail, "`selector`") && object.Body.Get("spec", "selector") == nil &&
		!slices.ContainsFunc(all, func(other apiserver.Refusal) bool {
			return other.Field == "spec.selector" || other.Reason == apiserver.UnknownField
		})
}

// followsFromSlip reports whether a field is missing only because its name is misspelled.
func followsFromSlip(r apiserver.Refusal, all []apiserver.Refusal) bool {
	return r.Reason == apiserver.Required && r.Missing != "" && slices.ContainsFunc(all, func(other apiserver.Refusal) bool {
		return other.Reason == apiserver.UnknownField && slices.Equal(other.Path[:len(other.Path)-1], r.Path) && meant(other) == r.Missing
	})
}

// copiesRefusedPort picks a targetPort that is not written, and has its default from a port that is refused.
func copiesRefusedPort(r apiserver.Refusal, all []apiserver.Refusal) bool {
	port := strings.TrimSuffix(r.Field, "targetPort") + "port"
	return r.Missing == "targetPort" && slices.ContainsFunc(all, func(other apiserver.Refusal) bool { return other.Field == port })
}

// isAggregated picks the groups that have a server of their own, with its own rules for names.
func isAggregated(group string) bool {
	return slices.ContainsFunc([]string{"openshift.io", "projectcalico.org", "management.loft.sh", "gardener.cloud"},
		func(domain string) bool { return strings.HasSuffix(group, domain) })
}

// isSentByProvider reports whether a typed resource is at fault itself. The provider
// fills in many fields that the API requires, and leaves out empty ones.
func isSentByProvider(r apiserver.Refusal) bool {
	switch {
	case r.Reason == apiserver.UnknownField || r.Reason == apiserver.WrongType:
		return false
	case r.Reason != apiserver.Required && r.Missing == "":
		return true
	}
	return (r.Missing == "image" || r.Missing == "name" && slices.Contains(r.Path, "ports")) && !strings.Contains(r.Value.Span.Text(), r.Missing+" ") ||
		strings.Contains(r.Detail, "Limit must be set")
}

// isLoose reports whether nothing in view sends an object whole. Ansible also patches.
func isLoose(object *model.Object) bool {
	deployer := object.Step.Deployer
	return deployer.Tool == model.ToolUnknown || deployer.Tool == model.ToolAnsible || deployer.Guessed && deployer.Tool != model.ToolHelm
}

// isFragment reports whether an object lacks so much that it is a patch, a snippet, or a base for others to complete.
func (j judge) isFragment(all []apiserver.Refusal) bool {
	object := j.object
	return object.Body.Open || slices.ContainsFunc(all, func(r apiserver.Refusal) bool {
		if r.Reason == apiserver.UnknownField {
			return strings.HasPrefix(r.Value.Key, "$")
		}
		if r.Missing == "namespace" {
			// Kustomize gives a binding's subjects their namespace.
			return j.unit.Project.Repo.IsFile(path.Join(j.unit.Path, "kustomization.yaml"))
		}
		if object.Step.Deployer.Tool == model.ToolKustomize {
			return r.Missing == "image" || r.Field == "spec"
		}
		return r.Missing != "" && (len(r.Path) <= 1 || r.Missing == "image") && !followsFromSlip(r, all) && len(object.Body.Get("spec").Fields()) < 3
	})
}

// isLeftToUser reports whether what is missing is a published chart's to ask for.
func (j judge) isLeftToUser(r apiserver.Refusal) bool {
	published := apiserver.Published(j.object)
	if r.Reason != apiserver.NotFound {
		return published && (apiserver.IsBlank(j.object, r.Value) || apiserver.LeftToUser(j.object, r.Value))
	}
	if !published || j.object.Span.IsZero() {
		return apiserver.IsBlank(j.object, r.Value)
	}
	// The template declares the volume once a value is given.
	given := regexp.MustCompile(`\{\{-? *with .*\n.*name: *"?` + regexp.QuoteMeta(string(r.Value.Text)) + `\b`)
	return apiserver.IsBlank(j.object, r.Value) || given.MatchString(j.object.Span.File.Text)
}
