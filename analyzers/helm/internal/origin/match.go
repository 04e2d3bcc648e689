package origin

import (
	"slices"
	"strconv"

	"github.com/rolllint/rolllint/internal/model"
)

// entry is a chart value at or below one that a template read.
type entry struct {
	value *model.Value
	// parent is nil for the value that was read.
	parent *entry
	path   []string
	depth  int
}

func (e *entry) get() *model.Value {
	if e == nil {
		return nil
	}
	return e.value
}

// readValue indexes the leaves of a value that a template read by their text.
type readValue struct {
	leaves map[model.Text][]*entry
	// open is set if the value itself may hold more, and partlyUnknown if anything
	// in it is unknown.
	open, partlyUnknown bool
}

func (r *Reader) source(read int) *readValue {
	if r.sources[read] == nil {
		if r.sources == nil {
			r.sources = map[int]*readValue{}
		}
		index := &readValue{leaves: map[model.Text][]*entry{}}
		path := r.Reads[read].Path
		if value := r.Values.Get(path...); value != nil && r.Reads[read].Version == "" {
			index.open = value.Open
			index.add(&entry{value: value, path: path})
		}
		r.sources[read] = index
	}
	return r.sources[read]
}

func (r *Reader) open(read int) bool          { return r.source(read).open }
func (r *Reader) partlyUnknown(read int) bool { return r.source(read).partlyUnknown }

func (s *readValue) add(e *entry) {
	s.partlyUnknown = s.partlyUnknown || !e.value.Complete() || !e.value.Text.Known()
	if len(e.value.Items) == 0 {
		s.leaves[e.value.Text] = append(s.leaves[e.value.Text], e)
	}
	for i, item := range e.value.Items {
		key := item.Key
		if e.value.Type == model.List {
			key = strconv.Itoa(i)
		}
		s.add(&entry{value: item, parent: e, path: append(slices.Clip(e.path), key), depth: e.depth + 1})
	}
}

// match finds the chart value that a leaf is a copy of: one with its text that
// the action read, or that lies in what it read under the most alike keys.
func (r *Reader) match(leaf *model.Value, path []string, reads []int) *entry {
	var best *entry
	bestScore := 0
	for _, read := range reads {
		for _, candidate := range r.source(read).leaves[leaf.Text] {
			if leaf.Text == "" && candidate.value.Type != leaf.Type {
				continue
			}
			score, keys := likeness(path, candidate.path)
			if r.partlyUnknown(read) && keys < candidate.depth && candidate.value.Text.Known() {
				// The leaf may be the default of an unknown value that has the same text.
				continue
			}
			if candidate.depth <= 1 && len(r.Reads[read].Path) > 0 {
				// It was read itself, or by ranging over its parent.
				score += 2 - candidate.depth
			}
			if score > bestScore {
				best, bestScore = candidate, score
			}
		}
	}
	return best
}

// likeness scores and counts the keys in which two paths end alike. Indexes may
// differ, as a template often puts its own elements before those from the values.
func likeness(a, b []string) (score, keys int) {
	for ; keys < min(len(a), len(b)); keys++ {
		switch x, y := a[len(a)-1-keys], b[len(b)-1-keys]; {
		case x == y:
			score += 8
		case isIndex(x) && isIndex(y):
			score += 4
		default:
			return score, keys
		}
	}
	return score, keys
}

func isIndex(key string) bool { return key != "" && '0' <= key[0] && key[0] <= '9' }
