package analysis

import (
	"path"

	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/source"
)

// Readers let one analyzer follow a step into another's syntax without importing
// it. Each reports its own problems and claims what it reads. The caller passes
// the gaps that it gets to Unit.Hide.
type Readers struct {
	Manifests ManifestReader
	Overlays  OverlayBuilder
	Charts    ChartInstaller
	Scripts   ScriptRunner
	Makefiles MakeRunner
}

// ManifestReader reads plain YAML and JSON. Every call returns new objects, in
// the order in which kubectl sends them, for the caller to pass to Unit.Apply.
type ManifestReader interface {
	// Path reads a file, or the manifests in a folder.
	Path(path string, recursive bool) ([]*model.Object, []model.Gap)
	// Text reads embedded or rendered YAML. The caller decides what an error, a
	// *yamldoc.Error, means.
	Text(text source.Excerpt) ([]*model.Object, error)
}

// Ignored is the key in a controller's edits of the files that it does not see, as a
// list of paths in the repository.
const Ignored = "ignored"

// OverlayBuilder renders Kustomize overlays.
type OverlayBuilder interface {
	// Build returns new objects, in the order in which "kubectl apply -k" sends
	// them.
	Build(dir string) ([]*model.Object, []model.Gap)
	// BuildWith is Build as a GitOps controller does it. edits is a map in the
	// syntax of a kustomization, whose lists are appended to the folder's own and
	// whose other fields win. A folder with no kustomization gets one that lists
	// every manifest below it.
	BuildWith(dir string, edits *model.Value) ([]*model.Object, []model.Gap)
	// Patch changes objects in place by the patches and images of edits, as a
	// post-renderer does. ok is false if they could not be applied.
	Patch(objects []*model.Object, edits *model.Value) (ok bool)
}

// ChartInstaller renders charts.
type ChartInstaller interface {
	// Install sets release.Release and adds to the unit a child step for each
	// phase. The caller has added release, with its Deployer, Wait and Editor,
	// which the phases take over.
	Install(unit *model.Unit, release *model.Step, chart Chart)
	// Template returns new objects, hooks and CRDs among them, as "helm template"
	// prints them.
	Template(chart Chart) ([]*model.Object, []model.Gap)
	// Publish marks a chart that others install too, so that its defaults are
	// judged whatever values the repository's own steps pass.
	Publish(dir string)
	// Embed marks a chart that a command copies into another's charts/, where it gets that one's values and helpers.
	Embed(dir string, at source.Span)
}

// Chart is a chart and what is passed to it.
type Chart struct {
	// Path is the chart's folder or archive in the repository, and empty for a
	// remote chart.
	Path string
	// Name, Repository and Version identify a remote chart. Repository is a URL, with
	// "oci://" for a registry; or it is empty, and Name is the chart's whole URL.
	// Version is a version, a range, a tag or a digest, and a hole if it is unknown.
	Name, Repository, Version model.Text

	Release   model.Text
	Namespace model.Text
	// Values are applied in order, so the last wins.
	Values []Values
	// Defaults, if there are any, take the place of the chart's values.yaml, as Flux's
	// valuesFiles do. Each has a File, which for a remote chart is a path in the chart.
	Defaults []Values
	// CreateNamespace is where --create-namespace or its like is turned on.
	CreateNamespace source.Span
	SkipCRDs        bool
	// NoHooks is --no-hooks, and SkipSchema is --skip-schema-validation.
	NoHooks, SkipSchema bool
	// PostRenderer is where a program is named that may change what is rendered.
	PostRenderer source.Span
	// Span is where the chart is named.
	Span source.Span
}

// Values is one layer of a chart's values. Exactly one of File, Tree and Set is
// given. A layer that cannot be seen is a Tree that is opaque.
type Values struct {
	// File is a path in the repository.
	File string
	Tree *model.Value
	// Set is in the syntax of --set, and Literal makes it --set-string.
	Set     model.Text
	Literal bool
	// Optional marks a File that the deployer passes over if it is not there.
	Optional bool
	Span     source.Span
}

// ScriptRunner follows shell scripts.
type ScriptRunner interface {
	// Run adds a step to the unit for each command of interest.
	Run(text source.Excerpt, shell Shell) Outcome
}

// MakeRunner follows make targets.
type MakeRunner interface {
	// Run adds the steps of the targets and their prerequisites. With no targets
	// it runs the default one. ok is false if the file or a target is not there.
	Run(makefile string, targets []string, overrides map[string]model.Text, shell Shell) (outcome Outcome, ok bool)
}

// Absolute returns the path that a script sees for a path of the repository.
func Absolute(name string) model.Text {
	return model.Text(path.Join(string(model.Hole("root")), name))
}

// Shell is the setting in which a script runs.
type Shell struct {
	Unit *model.Unit
	// Dir is the working directory, as a path in the repository.
	Dir string
	// Env holds the variables that are known. Any other is a hole.
	Env map[string]model.Text
	// Readings holds the fields of the cluster that a hole stands for, so that a later
	// script can test what an earlier one read. A script adds those that it hands on.
	Readings map[model.Text][]model.Read
	// After is what the first command follows.
	After []*model.Step
	// Template is copied into every step: its Parent, Job, Control, Limit, Cluster and Via.
	Template model.Step
	// Versions holds what is known of the installed tools.
	Versions map[model.Tool]model.Deployer
	// Escape spells new text for the file that holds the script, where "$" may be "$$".
	Escape func(string) string
	// Depth counts the scripts and makefiles that led here, to stop a cycle.
	Depth int
}

// Outcome is the state in which a script ends.
type Outcome struct {
	// Last is what the next script follows. With no steps it is Shell.After.
	Last []*model.Step
	// Exports are the variables handed on, as through $GITHUB_ENV.
	Exports map[string]model.Text
	// Outputs are the readings that it wrote to $GITHUB_OUTPUT, as holes of Shell.Readings.
	Outputs map[string]model.Text
	// Output holds the fields of the cluster that the script prints.
	Output []model.Read
}

// Whole is for callers that do not yet pass gaps on.
func Whole(objects []*model.Object, gaps []model.Gap) ([]*model.Object, bool) {
	return objects, len(gaps) == 0
}

// Gapped is for readers that do not yet tell their gaps.
func Gapped(objects []*model.Object, whole bool) ([]*model.Object, []model.Gap) {
	if whole {
		return objects, nil
	}
	return objects, []model.Gap{{Cause: model.Unreadable}}
}
