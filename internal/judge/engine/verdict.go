package engine

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/open-policy-agent/opa/v1/rego"

	"github.com/rolllint/rolllint/internal/facts"
	"github.com/rolllint/rolllint/internal/judge/subjects"
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/finding"
	"github.com/rolllint/rolllint/internal/model/source"
)

// verdict is a finding as a rule states it. Nulls in its lists are dropped, so
// that a rule can list parts that are not always there.
type verdict struct {
	// Impact and Strikes are the rule's own if they are not given. A policy may name
	// a Severity in place of an Impact.
	Impact, Severity string
	Strikes          finding.Occasion
	Doubts           []*doubt
	Message          string
	// Object is what is at fault: an object, a step or a target of the input.
	Object *thing
	// At is a place of the input. Without it, Field is a path in Object.
	At    string
	Field fieldPath
	Label string
	// Cause is a place, for Supersedes. It is Object if not given.
	Cause    string
	Evidence []*struct{ Name, Text, At string }
	Bars     []*struct {
		Name, Text  string
		Least, Most seconds
	}
	Fixes []*remedy
}

type doubt struct {
	Text, At  string
	UnlessNew bool `json:"unless_new"`
}

// thing is a description from the input, of which only the ref and the title matter.
type thing struct {
	Ref   *int
	Title string
}

func (t *thing) UnmarshalJSON(data []byte) error {
	type plain thing
	return json.Unmarshal(data, (*plain)(t))
}

type seconds float64

func (s seconds) duration() time.Duration { return time.Duration(float64(s) * float64(time.Second)) }

// fieldPath is written as "spec.replicas", or as an array if a key holds a dot.
type fieldPath []string

func (p *fieldPath) UnmarshalJSON(data []byte) error {
	var dotted string
	if json.Unmarshal(data, &dotted) == nil {
		*p = strings.FieldsFunc(dotted, func(r rune) bool { return r == '.' })
		return nil
	}
	var keys []json.RawMessage
	if err := json.Unmarshal(data, &keys); err != nil {
		return err
	}
	for _, raw := range keys {
		var key string
		if json.Unmarshal(raw, &key) != nil {
			key = string(raw)
		}
		*p = append(*p, key)
	}
	return nil
}

func decodeVerdicts(results rego.ResultSet) ([]verdict, error) {
	if len(results) == 0 {
		return nil, nil
	}
	encoded, err := json.Marshal(results[0].Expressions[0].Value)
	if err != nil || string(encoded) == "[]" {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.DisallowUnknownFields()
	var verdicts []verdict
	if err := decoder.Decode(&verdicts); err != nil {
		return nil, fmt.Errorf("findings has the wrong shape: %w", err)
	}
	return verdicts, nil
}

// resolver turns the places and refs of a verdict back into the model, and keeps
// the first that is not of the input.
type resolver struct {
	document *subjects.Document
	err      error
}

func (r *resolver) place(place string) source.Span {
	span, found := r.document.Place(place)
	if !found {
		r.err = cmp.Or(r.err, fmt.Errorf("%q is not a place of the input", place))
	}
	return span
}

func (r *resolver) thing(t *thing) subjects.Thing {
	if t != nil && t.Ref != nil {
		if found, ok := r.document.Thing(*t.Ref); ok {
			return found
		}
	}
	r.err = cmp.Or(r.err, errors.New("a finding or a change names something that is not an object, a step or a target of the input"))
	return subjects.Thing{}
}

func resolve(rule finding.Rule, document *subjects.Document, v verdict) (finding.Finding, error) {
	r := &resolver{document: document}
	impact, err := v.impact(rule)
	f := finding.Finding{
		Rule: rule.Name, Impact: impact, Strikes: cmp.Or(v.Strikes, rule.Strikes),
		Message: r.clip(v.Message), Label: r.clip(v.Label), Span: r.place(v.At),
	}
	for _, doubt := range v.Doubts {
		if doubt == nil {
			continue
		}
		if reason := (finding.Reason{Text: r.clip(doubt.Text), Span: r.place(doubt.At).FirstLine()}); doubt.UnlessNew {
			f.UnlessNew = append(f.UnlessNew, reason)
		} else {
			f.Doubts = append(f.Doubts, reason)
		}
	}
	var atFault subjects.Thing
	if v.Object != nil {
		f.Object, atFault = clip(v.Object.Title), r.thing(v.Object)
		blame(&f, atFault, v.Field)
		// A finding on a change stays on the line that was edited.
		if rule.Group != "change" {
			moveToSite(&f, atFault.Step)
		}
	}
	f.UnlessNew = append(f.UnlessNew, document.Idle...)
	if document.Unit != nil {
		setRole(&f, rule, document.Unit, atFault.Step)
	}
	template := copiedAt(atFault.Object, f.Span)
	f.Span = f.Span.FirstLine()
	f.Cause = r.place(v.Cause).Or(f.Owner).Or(f.Span)
	for _, e := range v.Evidence {
		if e != nil {
			f.Evidence = append(f.Evidence, finding.Evidence{Name: e.Name, Text: r.clip(e.Text), Span: r.place(e.At).FirstLine()})
		}
	}
	if !template.IsZero() && !slices.ContainsFunc(f.Evidence, func(e finding.Evidence) bool { return e.Span.File == template.File }) {
		f.Evidence = append(f.Evidence, finding.Evidence{Name: "template", Text: "copied here", Span: template.FirstLine()})
	}
	for _, bar := range v.Bars {
		if bar != nil {
			f.Bars = append(f.Bars, finding.Bar{Name: bar.Name, Text: bar.Text, Least: bar.Least.duration(), Most: max(bar.Least, bar.Most).duration()})
		}
	}
	for _, remedy := range v.Fixes {
		if remedy != nil {
			f.Fixes = append(f.Fixes, r.fix(remedy))
		}
	}
	if r.err == nil && (f.Message == "" || f.Span.IsZero()) {
		r.err = errors.New(`a finding needs a "message", and an "object" or a place "at"`)
	}
	return f, cmp.Or(err, r.err)
}

func (v verdict) impact(rule finding.Rule) (finding.Impact, error) {
	if v.Impact != "" {
		return finding.ParseImpact(v.Impact)
	}
	severity, err := finding.ParseSeverity(cmp.Or(v.Severity, rule.Severity.String()))
	return finding.ImpactOf(severity), err
}

// setRole says what the faulty part is for, and whether anyone may be deploying it.
func setRole(f *finding.Finding, rule finding.Rule, unit *facts.Unit, step *model.Step) {
	f.Role, f.RoleShown = unit.Role(step, f.Span, f.Owner)
	switch {
	case !unit.MayHoldLeftovers(f.Span, f.Owner):
		f.UnlessNew = nil
	case !unit.CommentedOut.IsZero():
		f.UnlessNew = append(f.UnlessNew, finding.Reason{Text: "a kustomization has it commented out, and no other lists it", Span: unit.CommentedOut})
	case (rule.Group == "admission" || rule.Group == "input") && f.Strikes == finding.AtDeploy:
		// Whoever deployed this would have met the fault at once.
		if f.Role == model.RoleDeployed {
			f.UnlessNew = append(f.UnlessNew, unit.MayBeIdle(step)...)
		} else {
			f.UnlessNew = append(f.UnlessNew, f.RoleShown)
		}
	case rule.Group == "admission" && unit.Kind == model.KindManifests:
		f.UnlessNew = append(f.UnlessNew, unit.MayBeIdle(step)...)
	case rule.Group == "order":
		f.UnlessNew = append(f.UnlessNew, unit.MayBeFallback()...)
	}
}

// blame fills in what follows from the thing at fault.
func blame(f *finding.Finding, thing subjects.Thing, field []string) {
	if object := thing.Object; object != nil {
		f.Owner, f.IsObject, f.Namespace = object.Span, true, object.Namespace.String()
		if len(field) > 0 {
			f.Span = f.Span.Or(object.Body.Nearest(field...))
		}
		f.Span = f.Span.Or(subjects.Headline(object))
		f.IgnoredBy = IgnoreAnnotation(object)
	}
	if step := thing.Step; step != nil {
		f.Owner, f.Span = f.Owner.Or(step.Span), f.Span.Or(step.Span)
		for _, call := range step.Via {
			f.Units = append(f.Units, call.Name.String())
		}
	}
}

// moveToSite puts a finding on a variable's value where the step at fault uses
// it, as one variable may serve many objects. The value becomes evidence.
func moveToSite(f *finding.Finding, step *model.Step) {
	for ; step != nil; step = step.Parent {
		for _, borrowed := range step.Borrowed {
			if borrowed.Origin.Contains(f.Span) {
				f.Evidence = append(f.Evidence, finding.Evidence{Name: "value", Text: "written here", Span: f.Span.FirstLine()})
				f.Span = borrowed.Site
				return
			}
		}
	}
}

// copiedAt returns where an object's template prints the chart value at a place, as the cure may lie in either.
func copiedAt(object *model.Object, at source.Span) source.Span {
	if object == nil || len(object.Copies) == 0 || at.File == object.Span.File {
		return source.Span{}
	}
	// A finding on a key is about what the key holds.
	object.Body.Any(func(v *model.Value) bool {
		isKey := v.KeySpan == at
		if isKey {
			at = at.Through(v.Span)
		}
		return isKey
	})
	for _, copied := range object.Copies {
		if at.Contains(copied.Origin) {
			return copied.Site
		}
	}
	return source.Span{}
}

// IgnoreAnnotation returns an object's rolllint/ignore annotation.
func IgnoreAnnotation(object *model.Object) finding.Annotation {
	annotation := object.Annotation("rolllint/ignore")
	return finding.Annotation{Text: annotation.Str().String(), Span: annotation.At()}
}

// clip also masks the secrets that a rule has quoted.
func (r *resolver) clip(text string) string {
	if unit := r.document.Unit; unit != nil {
		text = unit.MaskQuoted(text, r.document.Texts)
	}
	return clip(text)
}

// clip keeps a huge value in a scanned file from flooding a report.
func clip(text string) string {
	const longest = 1000
	if text = model.Text(text).String(); len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "") + "…"
}
