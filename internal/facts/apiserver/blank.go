package apiserver

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/rolllint/rolllint/internal/model"
)

// Published reports whether an object comes from a chart that nothing in view installs.
// Its user still gives it a release name and values.
func Published(object *model.Object) bool {
	return object.Step.Deployer.Tool == model.ToolHelm && object.Step.Deployer.Guessed
}

var (
	// shouted is a word that asks to be replaced, such as IMAGE_TAG or change_me.
	shouted = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`[A-Z][A-Z0-9]+[_-][A-Z]|\b[A-Z]_[A-Z]|[A-Z]{5}|(\b|_)(TAG|NAME|PORT|HOST|TODO|TBD|ENV|URL|FQDN|REPO|USER|IP|ID|NS|X{2,})(\b|_)|` +
			`(?i:(change|replace|fill|set|override|fix)[-_ ]?(me|this|in)(\b|_)|placeholder|^name_|base64|(defined|replaced|overridden|overwritten|patched).(in|by)|\byour|xxx|\bx\.x\b|\.\.\.|\bto.be[-_ ]|\binsert[-_ ])`)
	})
	// holed is what is left where a template printed nothing.
	holed = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[-._:/@]|[-._:/@]$|[./:][-./:@]|-[.:/]|<nil>|<no value>|^0?(Gi|Mi|m)?$`)
	})
)

// IsBlank reports whether a value that the server refuses looks like a blank, which
// is filled in before it is sent.
func IsBlank(object *model.Object, value *model.Value) bool {
	text := string(value.Text)
	switch tool := object.Step.Deployer.Tool; {
	case value.Type == model.Map || value.Type == model.List:
		return Published(object) && !value.Any(func(v *model.Value) bool { return v.Text != "" })
	case Published(object):
		return holed().MatchString(text) || shouted().MatchString(text) || needsOtherRelease(object, text) || slices.Contains(ofTheSite, value.Key) && isDefault(value)
	case tool == model.ToolUnknown || tool == model.ToolKubectl || tool == model.ToolKustomize:
		// A person, or a command that is not followed, may edit the file first.
		return shouted().MatchString(text)
	}
	return false
}

// ofTheSite are the fields that name something of one cluster, so that a chart's default is only a sample.
var ofTheSite = []string{
	"host", "nodeName", "externalName", "loadBalancerIP", "clusterIP", "cidr", "ip",
	"serviceAccountName", "secretName", "claimName", "priorityClassName", "storageClassName", "ingressClassName",
}

// isDefault reports whether a chart's value has a part in a text.
func isDefault(value *model.Value) bool {
	written := value.Span.Text()
	isTemplated := strings.Contains(written, "{{") && !strings.Contains(written, ".Release.") && !strings.Contains(written, ".Chart.")
	return !value.Span.IsZero() && (path.Base(value.Span.File.Path) == "values.yaml" || isTemplated)
}

// HasHole reports whether a text looks as if a part of it came out empty.
func HasHole(text model.Text) bool { return holed().MatchString(string(text)) }

// AsksToBeReplaced reports whether a text is a word such as IMAGE_TAG or change_me.
func AsksToBeReplaced(text model.Text) bool { return shouted().MatchString(string(text)) }

// WithBlanksUnknown returns an object as it may be once its blanks are filled in.
func WithBlanksUnknown(object *model.Object) *model.Object {
	filled := *object
	filled.Body = object.Body.Rewrite(func(v *model.Value) (*model.Value, bool) {
		if len(v.Items) > 0 || v.Type == model.Opaque || !IsBlank(object, v) {
			return v, true
		}
		unknown := v.Named(v.Key)
		unknown.Type, unknown.Text = model.Opaque, model.Hole("")
		return unknown, false
	})
	return &filled
}

// needsOtherRelease reports whether the release name, which is a guess, may be what is wrong with a text.
func needsOtherRelease(object *model.Object, text string) bool {
	step := object.Step.Parent
	if step == nil || step.Release == nil || !strings.Contains(text, string(step.Release.Name)) {
		return false
	}
	const longestName = 52
	release := string(step.Release.Name)
	return len(validation.IsDNS1035Label(release)) > 0 ||
		len(text) > longestName && len(validation.IsDNS1035Label(strings.ReplaceAll(text, release, "a"))) == 0
}

// LeftToUser reports whether a published chart may write more into a map under other values.
func LeftToUser(object *model.Object, parent *model.Value) bool {
	if !Published(object) {
		return false
	}
	span := parent.At()
	if span.IsZero() || span.File != object.Span.File {
		return true
	}
	// What printed nothing after the last field is outside the span.
	for line := max(span.From().Line-1, 1); line <= span.To().Line+1; line++ {
		if strings.HasPrefix(strings.TrimSpace(span.File.Line(line).Text()), "{{") {
			return true
		}
	}
	return len(parent.Items) == 0
}
