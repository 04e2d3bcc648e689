// Package program is what a Pulumi program declares, in whichever language it is written.
package program

import (
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/source"
)

// Limits on what references may expand to. Anything larger is unknown.
const (
	MaxText   = 1 << 16
	MaxValues = 100_000
)

// Resource is one resource, with its inputs in the provider's own spelling.
type Resource struct {
	Name string
	// Type is a token such as "kubernetes:apps/v1:Deployment". It is empty for a resource that is only read.
	Type                string
	Span                source.Span
	Properties, Options *model.Value
	// Provider is the same for resources of one cluster, and empty for the default.
	Provider model.Text
	// Uses are the resources that it waits for.
	Uses []*Resource
	// Conditional marks one that may be created any number of times.
	Conditional bool
	// Written is its entry in a YAML program, which fixes can edit.
	Written *model.Value
}
