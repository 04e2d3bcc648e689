// Package unread lists the files that deploy with a tool that no other analyzer reads.
package unread

import (
	"cmp"
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/rolllint/rolllint/internal/input/analysis"
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/source"
)

// Analyzer lists a gap for each such file. It makes no unit.
var Analyzer = analysis.Analyzer{Run: run}

//go:embed tools.yaml
var table []byte

// tool is a row of the table.
type tool struct {
	Name string
	// Files are patterns for the end of a path in lower case.
	Files []string
	// Marks are texts that the file must all hold.
	Marks []string
	// Deploys matches a line of the tool's own syntax that deploys. Commands count in any tool.
	Deploys string
}

// pattern is one of a tool's Files. Only a path that holds its literal part is matched.
type pattern struct {
	tool          *tool
	glob, literal string
}

var patterns = sync.OnceValue(func() []pattern {
	var tools []*tool
	if err := yaml.Unmarshal(table, &tools); err != nil {
		panic(err)
	}
	var all []pattern
	for _, t := range tools {
		for _, glob := range t.Files {
			parts := strings.FieldsFunc(glob, func(r rune) bool { return r == '*' || r == '/' })
			literal := slices.MaxFunc(parts, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
			all = append(all, pattern{tool: t, glob: "**/" + glob, literal: literal})
		}
	}
	return all
})

func run(pass *analysis.Pass) {
	for _, name := range pass.Files {
		lower := strings.ToLower(name)
		at := slices.IndexFunc(patterns(), func(p pattern) bool {
			return strings.Contains(lower, p.literal) && doublestar.MatchUnvalidated(p.glob, lower)
		})
		if at < 0 || source.Ext(name) == ".md" || pass.Claimed(name) {
			continue
		}
		t := patterns()[at].tool
		if slices.ContainsFunc(t.Marks, func(mark string) bool { return !strings.Contains(pass.Repo.Peek(name), mark) }) {
			continue
		}
		file, err := pass.Repo.Read(name)
		if err != nil {
			continue
		}
		listSetup(pass, file)
		if span, found := t.firstDeploy(file); found {
			pass.List(model.Gap{Cause: model.UnreadTool, Name: model.Text(t.Name), Span: span, Reason: fmt.Sprintf(
				"line %d deploys with %s, which rolllint does not read", span.From().Line, t.Name)})
		}
	}
}

// command matches a command line that sends objects to a cluster, also with the program in a variable.
var command = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:(?:kubectl|\boc\b)\S*(?:\s[^|;&]*)?\s(?:apply|(?:create|replace)\s[^|;&]*-(?:f|k|-filename)|set\s+image)` +
		`|\bhelm\d?\W*(?:\s-[^|;&]*)?\s(?:secrets\s+)?(?:install|upgrade)|\bhelmfile\W*(?:\s[^|;&]*)?\s(?:apply|sync)` +
		`|\b(?:kapp|kluctl|devspace|garden|skaffold)\s+deploy|\bskaffold\s+run|\bwerf\s+converge|\b(?:tk|ko|timoni)\s+apply)\b`)
})

// inert matches a line that only speaks of a command, or tries it out.
var inert = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^[\s@"'-]*(?:#|//|(?:desc|description|summary|name|displayName|label|msg):|(?:echo|printf|write-host)\s[^|;&]*$)|--dry-run(?:=client|=server)?(?:\s[^|;&]*)?$`)
})

// firstDeploy returns the first line of a file that deploys.
func (t *tool) firstDeploy(file *source.File) (source.Span, bool) {
	own := regexp.MustCompile(t.Deploys)
	offset := 0
	for line := range strings.Lines(file.Text) {
		text := strings.TrimSuffix(line, "\n")
		if (t.Deploys != "" && own.MatchString(text) || mayDeploy(text) && command().MatchString(text)) && !inert().MatchString(text) {
			return file.Span(offset, offset+len(text)), true
		}
		offset += len(line)
	}
	return source.Span{}, false
}

// listSetup records each line that may set something up by hand, so that a rule can tell
// whether it names what seems to be missing. These gaps have no Reason, and are not shown.
func listSetup(pass *analysis.Pass, file *source.File) {
	offset := 0
	for line := range strings.Lines(file.Text) {
		text := strings.TrimSuffix(line, "\n")
		// JSON at an address is a dashboard or a schema.
		setsUp := strings.Contains(text, "://") && !strings.Contains(text, ".json") || strings.Contains(text, "create secret") ||
			strings.Contains(text, "create configmap") || mayDeploy(text) && command().MatchString(text)
		if setsUp && !inert().MatchString(text) {
			pass.List(model.Gap{Cause: model.UnreadTool, Name: model.Text(strings.TrimSpace(text)), Span: file.Span(offset, offset+len(text))})
		}
		offset += len(line)
	}
}

// mayDeploy spares most lines the regular expression, which is far slower.
func mayDeploy(line string) bool {
	return slices.ContainsFunc([]string{"apply", "create", "replace", "image", "install", "upgrade", "sync", "deploy", " run", "converge"},
		func(verb string) bool { return strings.Contains(line, verb) })
}
