package render

import (
	"sync"

	"sigs.k8s.io/kustomize/kyaml/openapi"
)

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
		switch {
		case customSchema:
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
