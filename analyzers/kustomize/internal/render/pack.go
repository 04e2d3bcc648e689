package render

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rolllint/rolllint/analyzers/internal/compose"
	"github.com/rolllint/rolllint/analyzers/kustomize/internal/overlay"
	"github.com/rolllint/rolllint/internal/model"
)

// The schemas of CRDs are most of the text of many overlays, and the library
// copies a tree once for each level of its depth. So a schema that nothing
// changes is swapped for a token before the build, and put back after it.

const (
	schemaKey   = "openAPIV3Schema"
	tokenPrefix = "rolllint-schema-"
)

// changesSchemas reports whether a patch or a replacement may reach into a schema.
func changesSchemas(o *overlay.Overlay) bool {
	mentions := func(value *model.Value) bool { return strings.Contains(encode(value), schemaKey) }
	return slices.ContainsFunc(slices.Concat(o.Patches, o.LatePatches, o.TransformerPatches), func(patch overlay.Patch) bool { return mentions(patch.Body) }) ||
		slices.ContainsFunc(slices.Concat(o.Replacements, o.Transformers, o.Configurations), mentions) ||
		slices.ContainsFunc(o.Includes(), changesSchemas)
}

// pack returns a CRD with tokens in place of its schemas.
func (s *stage) pack(crd *model.Value) *model.Value {
	versions := crd.Get("spec", "versions")
	if s.keepsSchemas || len(versions.Elements()) == 0 {
		return crd
	}
	packed := compose.List(versions.Span, slices.Clone(versions.Items)...)
	for i, version := range packed.Items {
		if schema := version.Get("schema", schemaKey); schema != nil {
			packed.Items[i] = compose.With(version, compose.Text("", tokenPrefix+strconv.Itoa(len(s.schemas))), "schema", schemaKey)
			s.schemas = append(s.schemas, schema)
		}
	}
	return compose.With(crd, packed, "spec", "versions")
}

func (s *stage) unpack(crd *model.Value) *model.Value {
	return compose.Rewrite(crd, func(value *model.Value) *model.Value {
		number, isToken := strings.CutPrefix(string(value.Text), tokenPrefix)
		if i, err := strconv.Atoi(number); isToken && err == nil && 0 <= i && i < len(s.schemas) {
			return s.schemas[i]
		}
		return value
	})
}
