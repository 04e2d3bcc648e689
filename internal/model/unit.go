package model

import "github.com/rolllint/rolllint/internal/model/source"

// Unit is what is deployed together: a root module, a script, a workflow, a
// chart with one set of values, an overlay, a tree of Flux Kustomizations, a
// folder of manifests. What a step applies is read into that step's unit, and
// joins stay inside a unit, so staging never answers for production.
type Unit struct {
	// Path is the unit's file or folder in the repository.
	Path string
	// Kind is the word for it, such as "chart" or "workflow". Pass.Emit sets it.
	Kind string
	// Variant tells apart units with one path: a make target, a set of values.
	Variant string
	// IsEnvironment says that the Variant names a set of values, which is an alternative to others.
	IsEnvironment bool
	// Steps are in the order in which they were added, which for a script is the
	// order of execution.
	Steps   []*Step
	Objects []*Object
	Builds  []Build
	// Surroundings are the cluster's nodes and what is there already.
	Surroundings Surroundings
	// Gaps are all that the unit may deploy out of view, those of its steps too.
	Gaps []Gap
	// Unused says why nothing deploys the unit, and is empty if something may.
	Unused string
	// Idle says why nobody may deploy it as it stands, which is a weaker sign, and IdleAt is where that shows.
	Idle   string
	IdleAt source.Span
	// CommentedOut is where a kustomization has the unit only in a comment.
	CommentedOut source.Span
	// TestValues is where its values are written if only a test uses them, and ExampleValues if only an example does.
	TestValues, ExampleValues source.Span
	// Unfilled marks a chart's defaults that leave blanks for its environments. What its
	// Applications and HelmReleases install is followed only in those.
	Unfilled bool
	// Presumed marks a chart's defaults that are judged only because no step was seen to install it.
	Presumed bool
	// Defaults are the strings that a root module's variables take, as nothing in view sets them.
	Defaults []*Value
	// SwitchedOn marks a module with the switches on that its defaults leave off.
	SwitchedOn bool
	// Governs lists the folders from which its controller deploys only what the unit holds.
	Governs []string
	// Moves are a root module's moved and removed blocks.
	Moves []Move
	// Reinstall is set for a chart that nothing in view installs. It returns the unit
	// that the chart gives under another release name.
	Reinstall func(release Text) *Unit
}

// The Kinds of the units that a person usually runs and watches.
const (
	KindMakeTarget = "make target"
	KindScript     = "script"
	KindPlaybook   = "playbook"
)

// The Kinds of what is judged alone, as no step in view applies it.
const (
	KindOverlay   = "overlay"
	KindChart     = "chart"
	KindManifests = "manifest folder"
)

// Move tells Terraform that what is at an address, or below it, has a new one.
type Move struct {
	// To is empty if Terraform forgets the resources, and destroys nothing.
	From, To string
	Span     source.Span
}

// Add appends a step and returns it.
func (u *Unit) Add(step *Step) *Step {
	step.ID = len(u.Steps)
	u.Steps = append(u.Steps, step)
	return step
}

// Apply records that step applies objects, in the order given.
func (u *Unit) Apply(step *Step, objects ...*Object) {
	for _, object := range objects {
		object.ID, object.Step = len(u.Objects), step
		u.Objects = append(u.Objects, object)
	}
	step.Objects = append(step.Objects, objects...)
}

// Hide records gaps in what a step applies. With no step they are the unit's own.
func (u *Unit) Hide(step *Step, gaps ...Gap) {
	u.Gaps = append(u.Gaps, gaps...)
	if step != nil {
		step.Gaps = append(step.Gaps, gaps...)
	}
}

// Build says that an image is built from a Dockerfile of the repository.
type Build struct {
	Image Text
	// Dockerfile is a path in the repository.
	Dockerfile string
	// Target is the stage to build, and empty for the last.
	Target string
	Args   map[string]Text
	Span   source.Span
}

// Problem is input that could not be read: a syntax error, or a limit passed.
type Problem struct {
	Span  source.Span
	Cause string
	// Loose marks a manifest that no step in view applies.
	Loose bool
}
