package analysis

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/rolllint/rolllint/internal/input/yamldoc"
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/source"
)

// Missing returns the gap of a path that is named at span and cannot be read. It is
// a Failure of what is built, such as an "overlay", unless the path may be there by then.
func (p *Pass) Missing(name string, span source.Span, of string) model.Gap {
	gap := model.Gap{Cause: model.MissingFile, Name: model.Text(name), Span: span}
	if excuse := p.excuse(path.Clean(name)); excuse != "" {
		gap.Reason = fmt.Sprintf("%s is not read: %s", model.Text(p.Repo.Name(name)), excuse)
	} else {
		gap.Failure = &model.Failure{Fault: model.FaultMissingFile, Of: of, Name: p.Repo.Name(name)}
	}
	return gap
}

// excuse says why a path that is not in view may exist when it is deployed.
func (p *Pass) excuse(name string) string {
	if _, err := p.Repo.Resolve(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err.Error()
	}
	// first is the topmost part of the path that is not there.
	first := name
	for !p.Repo.IsDir(path.Dir(first)) {
		first = path.Dir(first)
	}
	switch {
	case !model.Text(name).Known() || yamldoc.IsTemplate(name) || strings.ContainsAny(name, "$<"):
		return "its name is not known"
	case source.Fetched(name):
		return "it is not in what was fetched"
	case p.inSubmodule(name):
		return "it is in a submodule that is not checked out"
	case p.LeftOut != nil && slices.ContainsFunc(p.LeftOut(), func(file string) bool { return source.Within(name, file) }):
		return "git tracks it, but has not checked it out"
	case p.ignored(name):
		return "it is not there, and git ignores it"
	case p.hasModel(first):
		return "it is not there, and a file beside it is its template or a link to it"
	}
	if maker := p.maker(first); maker != "" {
		return "it is not there, and " + p.Repo.Name(maker) + " may write it"
	}
	return ""
}

func (p *Pass) inSubmodule(name string) bool {
	for line := range strings.Lines(p.Repo.Peek(".gitmodules")) {
		if key, dir, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "path" && source.Within(path.Clean(strings.TrimSpace(dir)), name) {
			return true
		}
	}
	return false
}

func (p *Pass) ignored(name string) bool {
	segments := strings.Split(name, "/")
	var patterns []gitignore.Pattern
	for depth := range segments {
		for line := range strings.SplitSeq(p.Repo.Peek(path.Join(path.Join(segments[:depth]...), ".gitignore")), "\n") {
			if strings.TrimSpace(line) != "" && line[0] != '#' {
				patterns = append(patterns, gitignore.ParsePattern(line, segments[:depth]))
			}
		}
	}
	matcher := gitignore.NewMatcher(patterns)
	return matcher.Match(segments, !source.IsYAML(name)) || path.Ext(name) == "" && matcher.Match(append(segments, "kustomization.yaml"), false)
}

// hasModel looks beside a path for what it is copied, filled in or decrypted from.
func (p *Pass) hasModel(name string) bool {
	base := path.Base(name)
	stem := strings.TrimSuffix(base, path.Ext(base))
	marks := []string{"example", "sample", "template", "tmpl", "tpl", "dist", "in", "j2", "jinja", "enc", "encrypted", "gpg", "age", "sops", "secret", "jsonnet", "envsubst", "gotmpl"}
	entries, _ := p.Repo.List(path.Dir(name))
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		before, after, found := strings.Cut(entry.Name(), stem)
		words := strings.FieldsFunc(before+"."+after, func(r rune) bool { return strings.ContainsRune(".-_", r) })
		return entry.Name() == base || found && slices.ContainsFunc(words, func(word string) bool { return slices.Contains(marks, word) })
	})
}

// maker returns a script, a pipeline or a nearby README that names a path for some
// other purpose than to apply it.
func (p *Pass) maker(name string) string {
	dir, base := path.Dir(name), path.Base(name)
	for _, file := range p.Holding(base, mayWrite) {
		text := p.Repo.Peek(file)
		near := source.Within(path.Dir(file), dir)
		if source.Ext(file) == ".md" && !near || !near && dir != "." && !strings.Contains(text, path.Base(dir)) ||
			source.IsYAML(file) && strings.Contains(text, "apiVersion") && !strings.Contains(text, "script:") {
			continue
		}
		// A helmfile writes nothing but through its hooks.
		if strings.Contains(file, "helmfile") && source.IsYAML(file) && !strings.Contains(text, "hooks") && !strings.Contains(file, ".github/") {
			continue
		}
		for line := range strings.Lines(text) {
			if holdsName(line, base) && mayBeWritten(line, source.Ext(file) == ".md") {
				return file
			}
		}
	}
	return ""
}

func mayWrite(name string) bool {
	base := strings.ToLower(path.Base(name))
	return !strings.HasPrefix(base, "kustomization") && (strings.Contains(base, "makefile") || slices.Contains(
		[]string{"", ".sh", ".bash", ".mk", ".yaml", ".yml", ".py", ".go", ".tf", ".md", ".ps1", ".js", ".ts", ".groovy", ".toml", ".bazel", ".nix", ".just"}, path.Ext(base)))
}

// holdsName reports whether a line has a name that is no part of a longer one.
func holdsName(line, name string) bool {
	return slices.Contains(strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\n/\\\"'`=:,;(){}[]<>|&", r) }), name)
}

func mayBeWritten(line string, isProse bool) bool {
	holds := func(signs ...string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(strings.ToLower(line), sign) })
	}
	if isProse {
		return holds("> ", "cp ", "copy", "creat", "generat", " -o", "download")
	}
	return holds(">") || !holds("kubectl ", "oc apply", "kustomize build") && !strings.HasPrefix(strings.TrimSpace(line), "#")
}

// Holding returns the files of the whole repository that among picks and whose text
// holds a word. It reads them all, so it is for explaining what has gone wrong.
func (p *Pass) Holding(word string, among func(name string) bool) []string {
	var found []string
	for _, name := range p.All {
		if !among(name) {
			continue
		}
		if text, _ := p.texts.Get(name, func() (string, error) { return p.Repo.Peek(name), nil }); strings.Contains(text, word) {
			found = append(found, name)
		}
	}
	return found
}
