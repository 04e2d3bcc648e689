package objectrejected

import (
	"slices"
	"strings"

	"github.com/rolllint/rolllint/internal/facts"
	"github.com/rolllint/rolllint/internal/facts/apiserver"
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/source"
)

type doubt struct {
	Text string      `json:"text"`
	At   source.Span `json:"at"`
	// UnlessNew marks a doubt that counts only for a fault that is not new.
	UnlessNew bool `json:"unless_new"`
}

// standingDoubts says how a fault may have stood and done no harm.
func (j judge) standingDoubts(refused apiserver.Refusal, isRefused model.Truth) []doubt {
	switch {
	case refused.Misplaced && isRefused != model.Yes && j.isSetElsewhere(refused.Value):
		return []doubt{{Text: "the object has this field in another place too, so nothing may be lost", UnlessNew: true}}
	case refused.Reason != apiserver.UnknownField && j.followsFromBlank(refused):
		return []doubt{{Text: "a comment stands in place of the value, so a person may fill it in first", UnlessNew: true}}
	case refused.Reason == apiserver.NotFound && apiserver.Published(j.object) && j.hangsOnRelease(string(refused.Value.Text)):
		return []doubt{{Text: "the two names agree under another release name", UnlessNew: true}}
	case refused.Reason != apiserver.Invalid && refused.Reason != apiserver.Malformed:
		return nil
	}
	if sample := j.sampleIn(refused.Value); sample != nil {
		return []doubt{{Text: "it may be made from this default, and whoever runs the module may pass another value", At: sample.Span}}
	}
	if apiserver.AsksToBeReplaced(refused.Value.Text) {
		return []doubt{{Text: "it looks like a blank, which a person may fill in before it is used", UnlessNew: true}}
	}
	return nil
}

// sampleIn returns the default of a Terraform variable that a computed text is, or that is empty and may have left a hole in it.
func (j judge) sampleIn(value *model.Value) *model.Value {
	text := strings.ToLower(string(value.Text))
	if strings.Contains(value.Span.Text(), `"`+string(value.Text)+`"`) && !slices.ContainsFunc(j.unit.Defaults, func(d *model.Value) bool { return d.Span == value.Span }) {
		return nil
	}
	for _, sample := range j.unit.Defaults {
		if sample.Text == "" && apiserver.HasHole(value.Text) || sample.Text != "" && text == strings.ToLower(string(sample.Text)) {
			return sample
		}
	}
	return nil
}

func (j judge) isSetElsewhere(field *model.Value) bool {
	return j.object.Body.Any(func(v *model.Value) bool { return v.Key == field.Key && v.KeySpan != field.KeySpan })
}

// definitionDoubts is for a CRD that another deploy brings, and that may not be the cluster's.
func (j judge) definitionDoubts(crd *model.Object) []doubt {
	if slices.Contains(j.unit.OfKind(crd.Kind), crd) {
		return nil
	}
	if role, _ := j.unit.Role(nil, crd.Span); role == model.RoleDeployed && !source.Fetched(crd.Span.File.Path) {
		return nil
	}
	return []doubt{{Text: "its CRD is not part of this deploy, and the cluster may have another", At: crd.Span}}
}

// staleDoubts is for what a newer CRD may allow, as an operator often upgrades its own.
func (j judge) staleDoubts(refused apiserver.Refusal, crd *model.Object) []doubt {
	operator, _, _ := strings.Cut(j.object.Group(), ".")
	switch {
	case refused.Reason == apiserver.UnknownField && meant(refused) != "":
	case !crd.Span.IsZero() && !source.Fetched(crd.Span.File.Path) && slices.Contains(remoteCharts(j.unit.Project), operator):
		return []doubt{{Text: "the chart " + operator + " may bring a newer CRD than this copy", At: crd.Span, UnlessNew: true}}
	case refused.Reason == apiserver.UnknownField && !slices.Contains(j.unit.OfKind(crd.Kind), crd):
		return []doubt{{Text: "another deploy brings its CRD, and the cluster may have a newer one", At: crd.Span, UnlessNew: true}}
	}
	return nil
}

// defaultingDoubts is for a missing field, which an operator's webhook may fill in first.
func (j judge) defaultingDoubts(refused apiserver.Refusal) []doubt {
	if refused.Reason != apiserver.Required {
		return nil
	}
	for _, webhooks := range j.unit.OfKind("MutatingWebhookConfiguration") {
		if webhooks.Body.Any(func(v *model.Value) bool { return v.Text == model.Text(j.object.Group()) }) {
			return []doubt{{Text: "a mutating webhook may fill it in", At: webhooks.Span}}
		}
	}
	return nil
}

// remoteCharts holds the names of the charts that are installed from elsewhere, and out of view.
var remoteCharts = facts.PerProject(func(project *facts.Project) []string {
	var names []string
	for _, unit := range project.Units {
		for _, gap := range unit.Gaps {
			if gap.Cause == model.RemoteChart {
				names = append(names, string(gap.Name))
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
})

// hangsOnRelease reports whether a mount and a volume would have one name under another release name.
func (j judge) hangsOnRelease(mount string) bool {
	step := j.object.Step.Parent
	if step == nil || step.Release == nil {
		return false
	}
	fits := func(templated, literal string) bool {
		before, after, found := strings.Cut(templated, string(step.Release.Name))
		return found && !strings.Contains(literal, string(step.Release.Name)) && len(before+after) > 0 && strings.HasPrefix(literal, before) && strings.HasSuffix(literal, after)
	}
	return slices.ContainsFunc(j.unmountedVolumes(), func(volume string) bool { return fits(volume, mount) || fits(mount, volume) })
}
