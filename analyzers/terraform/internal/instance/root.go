// Package instance expands a root module into the instances of its modules and
// resources, and evaluates what they declare when it is asked for.
package instance

import (
	"cmp"

	"github.com/rolllint/rolllint/analyzers/terraform/internal/expr"
	"github.com/rolllint/rolllint/analyzers/terraform/internal/module"
	"github.com/rolllint/rolllint/analyzers/terraform/internal/plan"
	"github.com/rolllint/rolllint/analyzers/terraform/internal/value"
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/source"
)

// Limits on one root module. The largest in use have some thousand instances,
// and nest five or six modules.
const (
	maxModuleDepth = 50
	maxInstances   = 100_000
)

// Root is a root module with all the modules that it calls.
type Root struct {
	expr.Evaluator
	Config *module.Module
	// Configs holds each module that can be reached once, the root's own first.
	Configs []*module.Module
	Loader  *module.Loader
	Deploy  Deploy
	// HidesDeploy marks a root that calls a module which is out of view, and can deploy to a cluster.
	HidesDeploy bool
	// Defaults are the strings in the defaults that its variables have taken so far.
	Defaults []*model.Value

	installed map[string]module.Download
	locked    map[string]module.Requirement
	inputs    map[string]input
	// inputsHidden is set when a layer of values is out of view, so that no default is sure.
	inputsHidden bool
	instances    int
	// switches are the places of the defaults that leave something out.
	switches []source.Span
}

// Deploy is the way in which a root module is run.
type Deploy struct {
	// Layers give the variables their values. The last wins.
	Layers []module.Layer
	// Plan is nil unless a saved plan is read.
	Plan *plan.Plan
	// Home is the folder of the lock file, if that is not the module's own.
	Home     string
	Overlays []expr.Overlay
}

// NewRoot finds the modules that a root calls.
func NewRoot(loader *module.Loader, config *module.Module, deploy Deploy) *Root {
	root := &Root{
		Evaluator: expr.Evaluator{Budget: &expr.Budget{Pass: loader.Pass, Path: cmp.Or(deploy.Home, config.Dir)}, Dir: config.Dir, Overlays: deploy.Overlays},
		Config:    config, Loader: loader, Deploy: deploy,
	}
	if len(config.Calls) > 0 {
		root.installed = loader.Installed(cmp.Or(deploy.Home, config.Dir))
	}
	root.reach([]*module.Module{config}, nil, map[*module.Module]bool{})
	root.readInputs()
	return root
}

// Applicable reports whether the root has what it takes to be applied by itself: a
// backend, a provider or values.
func (r *Root) Applicable() bool {
	return r.Config.HasBackend || r.Config.ConfiguresProvider || len(r.Deploy.Layers) > 0
}

// Top returns the one instance of the root module.
func (r *Root) Top() *Module { return newModule(r, r.Config) }

func (r *Root) noteDefault(v *value.Value) {
	v.Model(v.Span).Any(func(part *model.Value) bool {
		if part.Type == model.String {
			r.Defaults = append(r.Defaults, part)
		}
		return false
	})
}
