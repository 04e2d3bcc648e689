package model

import (
	"slices"
	"time"

	"github.com/rolllint/rolllint/internal/source"
)

// Step is one act of one deployer: a Terraform resource, a Helm phase, an Argo
// wave, a command. It records what was written. What that does, with defaults
// and by version, is the business of package deployers.
type Step struct {
	// ID is the step's index in its unit.
	ID int
	// Title names the step for a person: a resource address, a short command.
	Title    string
	Span     source.Span
	Deployer Deployer
	Action   Action
	// Cluster tells clusters apart: a provider alias, a context, a destination.
	// It is empty for the unit's default one.
	Cluster Text

	// Objects are what the step applies, in the order in which it sends them.
	Objects []*Object
	// Targets are what it changes or deletes by name, with no manifest.
	Targets []Ref
	// Declared holds the manifests of Targets that are in other units.
	Declared []*Object
	// Unseen names what it applies that is out of view: a URL, a generated file.
	Unseen []Text
	// Images are the references that it pushes, or sets on its targets.
	Images  []Text
	Release *Release
	// Module is the folder of the root module that "terraform apply" runs, if known.
	Module string
	// Sleep is the length of an ActionSleep.
	Sleep Setting[time.Duration]
	Wait  Wait

	// After lists the steps that are done before this one starts.
	After []*Step
	// Missing lists what it is declared to follow that is nowhere in its cluster.
	Missing []Reference
	// Inputs are what it reads from the cluster before it can apply anything.
	Inputs []Input
	// Parent is the step that this one is a part of, as a hook is of its release.
	// It starts after its parent starts, and its parent ends only when it ends.
	Parent *Step
	// Detached marks a part that its parent starts but does not wait for.
	Detached bool
	// Hook holds the events of a hook as its tool spells them: "pre-install", "PreSync".
	Hook []string
	// Via lists the calls that reach the step, outermost first.
	Via []Reference
	// Guards are the unknown conditions under which the step exists.
	Guards []Guard
	// Borrowed lists the values that the step takes from variables.
	Borrowed []Borrowed

	Manner Manner
	// Limit is a timeout around the step, such as timeout(1) or a CI step's own.
	Limit Setting[time.Duration]
	Job   *Job

	Editor Editor
}

// Reference is a name and the place where it is written.
type Reference struct {
	Name Text
	Span source.Span
}

// Guard says that a condition, which is a hole, has a value.
type Guard struct {
	Condition Text
	Holds     bool
}

// Excludes reports whether two steps never exist in one deploy.
func (s *Step) Excludes(other *Step) bool {
	return slices.ContainsFunc(s.Guards, func(guard Guard) bool {
		return slices.Contains(other.Guards, Guard{guard.Condition, !guard.Holds})
	})
}

// DeletesPods reports whether a step deletes pods by name or by selector.
func (s *Step) DeletesPods() bool {
	return s.Action == ActionDelete && slices.ContainsFunc(s.Targets, func(target Ref) bool { return target.Kind == "Pod" })
}

// Borrowed is a value that is written at Origin, and that a step uses at Site.
type Borrowed struct{ Origin, Site source.Span }

// Input is an object that a step reads, and the place that names it.
type Input struct {
	Ref
	Span source.Span
}

// Action is what a step does before it waits.
type Action string

// The actions that rules tell apart.
const (
	// ActionNone only waits, or joins other steps.
	ActionNone Action = ""
	// ActionApply creates or updates, and ActionCreate fails on what exists.
	ActionApply  Action = "apply"
	ActionCreate Action = "create"
	// ActionRestart, ActionSetImage and ActionPatch change the step's Targets.
	ActionRestart  Action = "restart"
	ActionSetImage Action = "set-image"
	ActionPatch    Action = "patch"
	ActionScale    Action = "scale"
	ActionDelete   Action = "delete"
	ActionSleep    Action = "sleep"
	// ActionPush pushes the step's Images to a registry.
	ActionPush Action = "push"
	// ActionCreateCluster makes a cluster that lives no longer than the run.
	ActionCreateCluster  Action = "create-cluster"
	ActionUpgradeCluster Action = "upgrade-cluster"
	// ActionHandOff leaves the deploy to a GitOps controller.
	ActionHandOff Action = "hand-off"
	// ActionOther runs something that is not understood, and may do anything.
	ActionOther Action = "other"
)

// Manner is how a step is run.
type Manner struct {
	// Conditional: it is in a branch that may not be taken.
	Conditional bool
	// Concurrent: it runs beside whatever it is not ordered with, whichever tools its parts run.
	Concurrent bool
	// Retried: a loop or wrapper runs it again when it fails.
	Retried bool
	// Background: what follows does not wait for it.
	Background bool
	// Cleanup: it runs in a trap, or only after a failure.
	Cleanup bool
	// DryRun: it is sent to the cluster, but changes nothing.
	DryRun bool
	// SkipsUnknownKinds: its dry run passes over kinds that are not there yet.
	SkipsUnknownKinds bool
	// ServerSide: it uses server-side apply.
	ServerSide bool
	// Replaces: it recreates an object whose immutable field changed.
	Replaces bool
	// Upgrades: it fails unless its release is there already.
	Upgrades bool
	// Tolerated is where its failure is thrown away, as by "|| true".
	Tolerated source.Span
}

// Release is an installation of a chart. Its step is the Parent of one step for
// each phase, and the phase with the ordinary objects holds the Wait.
type Release struct {
	Name      Text
	Namespace Text
	// Chart is the chart's name, without repository or version.
	Chart Text
	// Repository is where a remote chart comes from, as far as that is written.
	Repository Text
	// Remote marks a chart whose templates are out of view.
	Remote bool
	// Values are those passed to the chart, merged.
	Values *Value
}

// Job is the CI job that runs a step.
type Job struct {
	Name string
	Span source.Span
	// Timeout is the job's written limit.
	Timeout Setting[time.Duration]
	// Cancels is whether a newer run cancels this one.
	Cancels Setting[bool]
	Editor  Editor
}

// Tool is a way of deploying that has its own order and its own idea of ready.
type Tool string

// The tools of the deployer table.
const (
	ToolUnknown Tool = ""
	// ToolTerraform is a typed resource of the Kubernetes provider.
	ToolTerraform         Tool = "terraform"
	ToolTerraformManifest Tool = "kubernetes_manifest"
	// ToolTerraformKubectl has the flavours "gavinbunney" and "alekc".
	ToolTerraformKubectl Tool = "kubectl_manifest"
	ToolTerraformHelm    Tool = "helm_release"
	// ToolTerraformCLI is "terraform apply" or "destroy" run by a script.
	ToolTerraformCLI Tool = "terraform-cli"
	// ToolHelm has the flavour "legacy" under Helm 4's --wait=legacy.
	ToolHelm    Tool = "helm"
	ToolKubectl Tool = "kubectl"
	// ToolKustomize is "kubectl apply -k", or a build piped into kubectl.
	ToolKustomize Tool = "kustomize"
	ToolArgoCD    Tool = "argocd"
	ToolFlux      Tool = "flux"
	// ToolFluxHelm is a HelmRelease. It has the flavour "legacy".
	ToolFluxHelm Tool = "flux-helm"
	ToolPulumi   Tool = "pulumi"
	ToolAnsible  Tool = "ansible"
	// ToolCode is a loop or predicate written in shell, Python or Go.
	ToolCode Tool = "code"
)

// Deployer is the tool that runs a step.
type Deployer struct {
	Tool    Tool
	Flavour string
	// Version is a constraint, such as "2.38.0" or ">= 2.20, < 3", on the tool or
	// its provider. It is empty when nothing shows the version.
	Version     string
	VersionSpan source.Span
	// Guessed marks a tool that is only named by a README or a comment, or that a
	// chart or overlay implies when no step in view installs it.
	Guessed bool
}
