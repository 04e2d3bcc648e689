package model

import "github.com/rolllint/rolllint/internal/model/source"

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

// Options are the flags and settings that change how a deployer sends objects.
type Options struct {
	// DryRun: they are sent to the cluster, but change nothing.
	DryRun bool
	// SkipsUnknownKinds: its dry run passes over kinds that are not there yet.
	SkipsUnknownKinds bool
	// ServerSide: it uses server-side apply.
	ServerSide bool
	// Unsure: some of its options are not known, so any other may be on.
	Unsure bool
	// Unvalidated: it has unknown fields dropped, as under kubectl's --validate=false.
	Unvalidated bool
	// Replaces: it recreates an object whose immutable field changed.
	Replaces bool
	// Upgrades: it fails unless its release is there already.
	Upgrades bool
	// NoHooks: it runs none of a chart's hooks.
	NoHooks bool
	// ClientSide: it is told not to use server-side apply, which is its default.
	ClientSide bool
	// Puts: it sends each object whole, and nothing of the old one remains.
	Puts bool
	// Prunes: kubectl deletes what it applied before and no longer does.
	Prunes bool
	// Orphans: Terraform leaves the objects in the cluster when it destroys the resource.
	Orphans bool
	// PreventsDestroy: Terraform refuses a plan that replaces the resource.
	PreventsDestroy bool
	// TakesOwnership: a release takes over objects that are not its own.
	TakesOwnership bool
	// InstallOnly: an upgrade of its release skips the step, as Helm does with crds/.
	InstallOnly bool
}
