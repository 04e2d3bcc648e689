// Package renderfails holds the subject of the rule render-fails.
package renderfails

import (
	"cmp"
	"path"
	"slices"

	"github.com/rolllint/rolllint/internal/facts"
	"github.com/rolllint/rolllint/internal/judge/subjects"
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/source"
)

// Subjects are the inputs of the rule.
var Subjects = []subjects.Subject{subjects.Define("build_failure", failures)}

// failure is a model.Failure with the step that meets it.
type failure struct {
	Fault model.Fault `json:"fault"`
	Of    string      `json:"of"`
	// Built is the name of the chart, the overlay or the file.
	Built   model.Text  `json:"built"`
	Name    string      `json:"name"`
	Detail  string      `json:"detail"`
	At      source.Span `json:"at"`
	Related source.Span `json:"related"`
	Switch  string      `json:"switch"`
	Step    *model.Step `json:"step"`
	// MakesNothing says that no object comes of the unit.
	MakesNothing bool `json:"makes_nothing"`
	// InSubchart says that the fault is in a chart under charts/.
	InSubchart bool `json:"in_subchart"`
	// Unreached says that nothing in view leads to the step, though steps deploy other overlays and paths.
	Unreached bool `json:"unreached"`
	// Tolerated is where the step's failure is thrown away.
	Tolerated source.Span    `json:"tolerated"`
	Cure      subjects.Edits `json:"cure"`
}

func failures(u *facts.Unit) []failure {
	var found []failure
	for _, gap := range u.Gaps {
		cause := gap.Failure
		if cause == nil || gap.Span.IsZero() {
			continue
		}
		f := failure{
			Fault: cause.Fault, Of: cause.Of, Built: gap.Name, Name: cause.Name, Detail: cause.Detail,
			At: gap.Span, Related: cause.Related, Switch: cause.Switch, Cure: cause.Edits, MakesNothing: len(u.Objects) == 0,
		}
		if at := slices.IndexFunc(u.Steps, func(step *model.Step) bool { return slices.Contains(step.Gaps, gap) }); at >= 0 {
			f.Step, f.Tolerated = u.Steps[at], u.Steps[at].Control.Tolerated
		}
		f.InSubchart = source.Within(path.Join(u.Path, "charts"), gap.Span.File.Path)
		f.Unreached = isTop(cmp.Or(f.Step, cmp.Or(u.Steps...)), cause) && u.OthersDeployOverlays()
		found = append(found, f)
	}
	return found
}

// isTop reports whether what fails is an overlay that no step applies, or the path of a resource that no step creates.
func isTop(step *model.Step, cause *model.Failure) bool {
	switch {
	case step == nil:
		return false
	case cause.Of == "path" && step.Declaration != nil:
		return step.Declaration.Step == nil || !step.Declaration.Step.InView()
	}
	return cause.Of == "overlay" && !step.InView()
}
