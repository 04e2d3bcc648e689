// Package objectrejected finds the objects that the API server refuses, or of which it drops a part.
package objectrejected

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rolllint/rolllint/internal/facts"
	"github.com/rolllint/rolllint/internal/facts/apiserver"
	"github.com/rolllint/rolllint/internal/facts/progress"
	"github.com/rolllint/rolllint/internal/judge/subjects"
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/source"
)

// Subjects are the rule's input.
var Subjects = []subjects.Subject{subjects.Define("refusal", refusals)}

// refusal is one fault of an object.
type refusal struct {
	Object *model.Object `json:"object"`
	Step   *model.Step   `json:"step"`
	// Reason is an apiserver.Reason, or one of the constants below.
	Reason apiserver.Reason `json:"reason"`
	At     source.Span      `json:"at"`
	Path   []string         `json:"path"`
	// Text is the server's error.
	Text string `json:"text"`
	// Refused is No if this deployer lets it through, and Maybe if that depends on a version that is not known.
	Refused model.Truth `json:"refused"`
	// Name is the key, the variable or the API version at fault.
	Name string `json:"name"`
	// Home is the nearest map in which an unknown field is valid.
	Home string `json:"home"`
	// Version says which versions of Kubernetes refuse it, if not all do. Cluster is the one that is assumed.
	Version string                `json:"version"`
	Cluster model.Setting[string] `json:"cluster"`
	// Other is what the fault clashes with: the CRD, or an earlier entry.
	Other  source.Span `json:"other"`
	Doubts []doubt     `json:"doubts"`
	// Cause is where the first of many refusals with one cause is.
	Cause source.Span `json:"cause"`
	cure
}

// The faults that the server's validation does not see.
const (
	removedAPI    apiserver.Reason = "removed-api"
	noSuchKind    apiserver.Reason = "no-such-kind"
	repeatedKey   apiserver.Reason = "repeated-key"
	repeatedEntry apiserver.Reason = "repeated-entry"
	tooLarge      apiserver.Reason = "too-large"
	generatedName apiserver.Reason = "generated-name"
)

func refusals(u *facts.Unit) []refusal {
	var found []refusal
	for _, object := range u.Objects {
		if !isSent(u, object) {
			continue
		}
		j := judge{u, apiserver.For(u), object}
		faults := j.unserved()
		if len(faults) == 0 || faults[0].Refused != model.Yes {
			faults = slices.Concat(faults, j.invalid(), j.repeatedEntries(), j.unappliable())
		}
		for _, r := range append(faults, j.repeatedKeys()...) {
			if role, _ := u.Role(object.Step, object.Span); role == model.RoleFixture {
				break
			}
			r.Object, r.Step, r.Cluster = object, object.Step, j.cluster()
			if !progress.Settled(object) {
				r.Doubts = append(r.Doubts, doubt{Text: "a value that is not known decides whether it is deployed"})
			}
			found = append(found, r)
		}
	}
	return found
}

// isSent reports whether a whole object is sent to a cluster.
func isSent(u *facts.Unit, object *model.Object) bool {
	step := object.Step
	if object.Inferred || object.Adopts || object.Implicit || step.Options.DryRun || step.Action != model.ActionApply && step.Action != model.ActionCreate {
		return false
	}
	if object.Annotation("config.kubernetes.io/local-config") != nil || object.Body.Field("$patch") != nil && step.Deployer.Tool == model.ToolUnknown {
		return false
	}
	// With no deployer and no CRD, it may be any tool's file.
	return step.Deployer.Tool != model.ToolUnknown || facts.BuiltInGroup(object.Group()) && object.Body.Get("metadata") != nil ||
		apiserver.For(u).Definition(object) != nil
}

// judge looks at one object.
type judge struct {
	unit   *facts.Unit
	server apiserver.Server
	object *model.Object
}

func (j judge) cluster() model.Setting[string] {
	version := j.unit.KubeVersion()
	return model.Setting[string]{State: version.State, Value: version.Value.String(), Span: version.Span}
}

// longGone is the last version whose removals hold for any cluster that is still in use.
const longGone = 25

func (j judge) unserved() []refusal {
	unserved := j.server.Unserved(j.object)
	if unserved == nil {
		return nil
	}
	r := refusal{
		Reason: noSuchKind, Refused: model.Yes, Name: j.object.APIVersion, Path: []string{"apiVersion"},
		At: j.object.Body.Nearest("apiVersion"), cure: j.otherAPI(unserved),
	}
	if unserved.Kind != j.object.Kind && unserved.APIVersion == j.object.APIVersion {
		r.At, r.Path = j.object.Body.Nearest("kind"), []string{"kind"}
	}
	if crd := unserved.Definition; crd != nil {
		r.Other, r.Doubts = crd.Span, j.definitionDoubts(crd)
	}
	if unserved.Removed == 0 {
		return []refusal{r}
	}
	r.Reason, r.Version = removedAPI, unserved.Removed.String()
	switch version := j.unit.KubeVersion(); {
	case version.Known() && version.Value >= unserved.Removed:
		if !j.object.Step.InView() && j.unit.Project.Config.KubeVersion.State != model.Written {
			r.Doubts = append(r.Doubts, doubt{Text: "nothing in view deploys it to that cluster", UnlessNew: true})
		}
	case !version.Known() && unserved.Removed <= longGone:
		r.Refused = model.Maybe
		if all := outdated(j.unit.Project); len(all) >= manyOutdated {
			r.Cause = all[0]
			r.Doubts = append(r.Doubts, doubt{Text: fmt.Sprintf("%d objects here use removed APIs, so the cluster may be that old", len(all))})
		} else {
			r.Doubts = append(r.Doubts, doubt{Text: "the cluster may be that old, or the object out of use", UnlessNew: true})
		}
	default:
		return nil
	}
	return []refusal{r}
}

// manyOutdated is more objects than a team overlooks on a cluster that refuses them.
const manyOutdated = 5

// outdated holds the deployed objects whose API is long gone.
var outdated = facts.PerProject(func(project *facts.Project) []source.Span {
	var found []source.Span
	for _, unit := range project.Units {
		u := project.Index(unit)
		for _, object := range u.Objects {
			if !strings.Contains(object.APIVersion, "beta") {
				continue
			}
			if gone := apiserver.For(u).Unserved(object); gone != nil && gone.Removed > 0 && gone.Removed <= longGone {
				if role, _ := u.Role(object.Step, object.Span); role == model.RoleDeployed {
					found = append(found, object.Body.Nearest("apiVersion"))
				}
			}
		}
	}
	slices.SortFunc(found, source.Span.Compare)
	return slices.Compact(found)
})

// invalid returns what the server's own code says.
func (j judge) invalid() []refusal {
	verdict := j.server.Create(j.object)
	if verdict.Gap != nil {
		j.unit.Report(*verdict.Gap)
	}
	var found []refusal
	for _, refused := range verdict.Refusals {
		r := refusal{Reason: refused.Reason, At: j.blame(refused), Path: refused.Path, Text: refused.Text, Refused: j.refuses(refused)}
		if j.isExcused(refused, verdict) || r.Refused == model.No && refused.Reason != apiserver.UnknownField {
			continue
		}
		r.Name, r.Home, r.cure = refused.Value.Key, j.homeOf(refused), j.cureOf(refused)
		if versions := refused.Versions(); versions.Since > 0 {
			r.Version = versions.Since.String() + " and later"
		} else if versions.Until > 0 {
			r.Version = "before " + versions.Until.String()
		}
		if refused.Reason == apiserver.UnknownField && (j.mayBeNewer(refused, r.cure, verdict) || r.Refused != model.Yes && j.setsNothing(refused.Value)) {
			continue
		}
		if r.Meant != "" && losesLabels(j.object, refused) {
			r.Refused = model.No
		}
		r.Doubts = append(j.partialDoubts(refused), j.standingDoubts(refused, r.Refused)...)
		if crd := verdict.Definition; crd != nil && !strings.HasPrefix(refused.Field, "metadata") {
			r.Other, r.Doubts = crd.Span, slices.Concat(r.Doubts, j.definitionDoubts(crd), j.staleDoubts(refused, crd), j.defaultingDoubts(refused))
		}
		found = append(found, r)
	}
	return found
}

// setsNothing reports whether a field that is dropped is empty, or only repeats a default, the namespace or the API version.
func (j judge) setsNothing(v *model.Value) bool {
	return v.Type == model.Null || v.Type == model.Map && len(v.Items) == 0 && v.Complete() || v.Key == "type" && v.Text == "Opaque" ||
		v.Key == "namespace" && v.Text == j.object.Namespace || (v.Key == "apiVersion" || v.Key == "api_version") && v.Text == model.Text(j.object.APIVersion)
}

// blame returns the place to change, which is not always where the value is written.
func (j judge) blame(refused apiserver.Refusal) source.Span {
	object, written := j.object, refused.Value.Span.Text()
	switch {
	case object.Span.Contains(refused.At):
	case refused.Reason == apiserver.UnknownField:
		return keyInTemplate(object, refused.Value).Or(refused.At)
	case refused.Field == "metadata.name" && !strings.Contains(written, string(object.Name)):
		// A prefix has changed the name, and a patch only repeats it.
		return subjects.Headline(object)
	case refused.Expected == "string" && strings.Trim(written, `"'`) != written:
		// The value has its quotes, and the template prints it without them.
		return object.Body.Nearest(refused.Path[:len(refused.Path)-1]...).FirstLine()
	}
	return refused.At
}

// homeOf returns where an unknown field belongs. A kind of map that the object does not use is too far a guess.
func (j judge) homeOf(refused apiserver.Refusal) string {
	key := refused.Home[strings.LastIndex(refused.Home, ".")+1:]
	if key == "" || !j.object.Body.Any(func(v *model.Value) bool { return v.Key == key }) {
		return ""
	}
	return refused.Home
}

// keyInTemplate returns where a template writes the key of a field whose value it copies.
func keyInTemplate(object *model.Object, field *model.Value) source.Span {
	for _, copied := range object.Copies {
		if copied.Origin != field.Span {
			continue
		}
		line := copied.Site.File.Line(copied.Site.From().Line)
		if at := strings.Index(line.Text(), field.Key+":"); at >= 0 {
			return line.File.Span(line.Start+at, line.Start+at+len(field.Key))
		}
	}
	return source.Span{}
}

func (j judge) refuses(refused apiserver.Refusal) model.Truth {
	if refused.Reason == apiserver.UnknownField {
		return isStrict(j.object, refused)
	}
	return refused.Versions().Include(j.unit.KubeVersion())
}

// mayBeNewer reports whether an unknown field may be one of a Kubernetes that is newer than our types.
func (j judge) mayBeNewer(refused apiserver.Refusal, known cure, verdict apiserver.Verdict) bool {
	key, version := refused.Value.Key, j.unit.KubeVersion()
	// The API's conventions rule these names out.
	unlikeAField := key == "enabled" || key == "create" || strings.ContainsAny(key, "_-./: ") || key == "" || key[0] < 'a'
	schemaIsCurrent := verdict.Definition != nil || version.Known() && version.Value <= apiserver.Newest
	isSlip := known.Meant != "" || refused.Misplaced || unlikeAField
	return !schemaIsCurrent && !isSlip && len(refused.Path) > 1 && !slices.Contains(refused.Path, "metadata")
}
