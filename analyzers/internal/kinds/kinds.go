// Package kinds turns the names by which people and clients call a kind, such as
// "deploy", "daemonsets.apps" and "stateful_set", into its API spelling.
package kinds

import (
	_ "embed"
	"strings"
	"sync"
)

// Kind is a kind of the table.
type Kind struct {
	// Name is the API spelling, as in "DaemonSet".
	Name       string
	APIVersion string
}

//go:embed kinds.txt
var table string

var byAlias = sync.OnceValue(func() map[string]Kind {
	index := map[string]Kind{}
	for line := range strings.Lines(table) {
		fields := strings.Fields(line)
		if len(fields) < 2 || fields[0] == "#" {
			continue
		}
		kind, singular := Kind{Name: fields[0], APIVersion: fields[1]}, strings.ToLower(fields[0])
		for _, alias := range append(fields[2:], singular, Plural(singular)) {
			index[alias] = kind
		}
	}
	return index
})

// Lookup finds a kind by its singular, plural or short name, in any case, with
// or without underscores and an API group. A name in a foreign group, such as
// "services.serving.knative.dev", is not the table's kind of that name.
func Lookup(name string) (Kind, bool) {
	resource, group, qualified := strings.Cut(strings.ToLower(name), ".")
	kind, found := byAlias()[strings.ReplaceAll(resource, "_", "")]
	if !found || qualified && !inGroup(kind, group) {
		return Kind{}, false
	}
	return kind, true
}

// inGroup accepts a group, the start of one, and either after a version.
func inGroup(kind Kind, written string) bool {
	if version, rest, _ := strings.Cut(written, "."); len(version) > 1 && version[0] == 'v' && '0' <= version[1] && version[1] <= '9' {
		written = rest
	}
	return written == "extensions" || strings.HasPrefix(kind.APIVersion, written)
}

// Name returns the API spelling of a kind, and "" for one outside the table.
func Name(name string) string {
	kind, _ := Lookup(name)
	return kind.Name
}

// Plural returns the resource name that a kind has by convention.
func Plural(kind string) string {
	name := strings.ToLower(kind)
	switch {
	case name == "endpoints":
		return name
	case strings.HasSuffix(name, "s"), strings.HasSuffix(name, "x"), strings.HasSuffix(name, "ch"):
		return name + "es"
	case strings.HasSuffix(name, "y") && !strings.HasSuffix(name, "ay") && !strings.HasSuffix(name, "ey"):
		return strings.TrimSuffix(name, "y") + "ies"
	}
	return name + "s"
}
