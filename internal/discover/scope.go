package discover

import (
	"maps"
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/source"
)

// Scope is what a run reads, and what it reports on.
type Scope struct {
	// Files are the selected files and their context, sorted.
	Files   []string
	Skipped []model.Skip

	selected map[string]bool
	exclude  []string
}

// Selects reports whether the user asked about a file.
func (s *Scope) Selects(name string) bool {
	return anyAbove(name, func(above string) bool { return s.selected[above] }) && !s.Excludes(name)
}

// Excludes reports whether the config leaves a file out.
func (s *Scope) Excludes(name string) bool {
	return slices.ContainsFunc(s.exclude, func(glob string) bool {
		return anyAbove(name, func(above string) bool { return doublestar.MatchUnvalidated(path.Clean(glob), above) })
	})
}

// anyAbove tries a path and each folder above it.
func anyAbove(name string, test func(string) bool) bool {
	for !test(name) {
		if name == path.Dir(name) {
			return false
		}
		name = path.Dir(name)
	}
	return true
}

// Scope lists the named paths and adds their context: the rest of their units,
// and the files that deploy them. exclude holds globs.
func (t *Target) Scope(exclude []string) *Scope {
	scope := &Scope{selected: map[string]bool{}, exclude: exclude}
	for _, name := range t.Paths {
		scope.selected[name] = true
	}
	all := t.list(scope)
	for _, link := range slices.Sorted(maps.Keys(all.links)) {
		if scope.Selects(link) && !source.Within(all.links[link], link) {
			scope.selected[all.links[link]] = true
		}
	}
	scope.Skipped = all.skipped(t.Repo, scope.Selects)
	scope.Files = all.files
	if len(exclude) > 0 {
		scope.Files = slices.DeleteFunc(scope.Files, scope.Excludes)
	}
	if !scope.selected["."] {
		scope.Files = withContext(t.Repo, scope.Files, slices.Sorted(maps.Keys(scope.selected)))
	}
	return scope
}

// list walks the repository, and then any named path that the walk left out, as
// naming a path overrides .gitignore.
func (t *Target) list(scope *Scope) listing {
	all := walk(t.Repo, []string{"."}, func(dir string) bool {
		onTheWay := func(name string) bool { return source.Within(dir, name) }
		return !scope.Excludes(dir) && (t.versioned || scope.Selects(dir) || slices.ContainsFunc(t.Paths, onTheWay))
	})
	var missed []string
	for _, name := range t.Paths {
		i, found := slices.BinarySearch(all.files, name)
		if !found {
			i, _ = slices.BinarySearch(all.files, name+"/")
			found = name == "." || i < len(all.files) && source.Within(name, all.files[i])
		}
		if !found {
			missed = append(missed, name)
		}
	}
	for _, name := range missed {
		if !t.Repo.IsDir(name) {
			all.files = append(all.files, name)
			continue
		}
		more := walk(t.Repo, []string{name}, func(string) bool { return true })
		all.files = append(all.files, more.files...)
		maps.Copy(all.refused, more.refused)
	}
	slices.Sort(all.files)
	all.files = slices.Compact(all.files)
	return all
}
