package overlay

import (
	"slices"
	"strings"

	"github.com/rolllint/rolllint/internal/model"
)

// MaxGrowth is how many times over one field may be copied into itself. Each such
// copy can double an object, and the library cannot be stopped once it runs.
const MaxGrowth = 1000

// field is a place in the objects that a selector matches.
type field struct {
	selector *model.Value
	path     []string
}

// copied is a field that holds so many copies of something that was written by hand.
type copied struct {
	field
	times int
	// spliced says that the copy was put inside the field's text.
	spliced bool
}

// runaway returns the replacement or JSON operation at which MaxGrowth is passed.
func runaway(o *Overlay) *model.Value {
	for _, included := range o.Includes() {
		o.copies = append(o.copies, included.copies...)
	}
	for _, patch := range slices.Concat(o.Patches, o.LatePatches, o.TransformerPatches) {
		for _, operation := range patch.Body.Elements() {
			from, to := fieldAt(patch.Target, operation.Get("from"), "/"), fieldAt(patch.Target, operation.Get("path"), "/")
			if operation.Get("op").Str() == "copy" && !o.copy(from, to, false) {
				return operation
			}
		}
	}
	for _, entry := range o.Replacements {
		if entry.Get("source", "fieldPath") == nil {
			continue
		}
		from := fieldAt(entry.Get("source"), entry.Get("source", "fieldPath"), ".")
		for _, target := range entry.Get("targets").Elements() {
			spliced := target.Get("options", "delimiter") != nil && entry.Get("source", "options", "delimiter") == nil
			for _, path := range target.Get("fieldPaths").Elements() {
				if !o.copy(from, fieldAt(target.Get("select"), path, "."), spliced) {
					return entry
				}
			}
		}
	}
	return nil
}

func fieldAt(selector, path *model.Value, separator string) field {
	return field{selector, strings.Split(strings.TrimPrefix(string(path.Str()), separator), separator)}
}

// copy records a copy, and reports whether it stays within the limit.
func (o *Overlay) copy(from, to field, spliced bool) bool {
	times := 1
	for _, earlier := range o.copies {
		if from.holds(earlier.field) && (earlier.spliced || len(earlier.path) > len(from.path)) {
			times += earlier.times
		}
	}
	o.copies = append(o.copies, copied{to, times, spliced})
	return times <= MaxGrowth
}

// holds reports whether other may be f or a part of it.
func (f field) holds(other field) bool {
	differs := func(key string) bool {
		own, others := f.selector.Get(key).Str(), other.selector.Get(key).Str()
		return own != "" && others != "" && own != others
	}
	return len(other.path) >= len(f.path) && slices.Equal(other.path[:len(f.path)], f.path) && !differs("kind") && !differs("name")
}
