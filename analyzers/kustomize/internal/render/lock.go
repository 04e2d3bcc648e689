package render

import (
	"sync"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/kyaml/openapi"
)

// maxCopied bounds the bytes that one JSON patch may copy, as each copy can double an object.
const maxCopied = 1 << 20

// library guards Kustomize's OpenAPI schema. It is global, it is loaded at the
// first use, and reading it during that load is a data race.
var library struct {
	sync.RWMutex
	used, loaded bool
}

// lockLibrary returns when a build may start, with the function that ends it.
// Builds share the library once the schema is loaded. The first build runs alone
// instead, as it may be the only one and may never need the schema.
func lockLibrary(customSchema bool) (unlock func()) {
	for {
		library.RLock()
		if library.loaded && !customSchema {
			return library.RUnlock
		}
		library.RUnlock()

		library.Lock()
		if !library.used {
			jsonpatch.AccumulatedCopySizeLimit = maxCopied
		}
		switch {
		case customSchema:
			library.used = true
			return func() {
				openapi.ResetOpenAPI()
				library.loaded = false
				library.Unlock()
			}
		case !library.used:
			library.used = true
			return library.Unlock
		}
		openapi.Schema()
		library.loaded = true
		library.Unlock()
	}
}
