// Package pulumi reads Pulumi programs that are written in YAML or Python.
package pulumi

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rolllint/rolllint/analyzers/internal/gaps"
	"github.com/rolllint/rolllint/analyzers/internal/pysyntax"
	"github.com/rolllint/rolllint/analyzers/pulumi/internal/python"
	"github.com/rolllint/rolllint/internal/input/analysis"
	"github.com/rolllint/rolllint/internal/input/yamldoc"
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/source"
)

// Analyzer makes a unit of each stack of each program.
var Analyzer = analysis.Analyzer{Run: func(pass *analysis.Pass) {
	projects := slices.DeleteFunc(slices.Clone(pass.Files), func(name string) bool {
		return path.Base(name) != "Pulumi.yaml" && path.Base(name) != "Pulumi.yml"
	})
	pass.Each(projects, func(name string) { analyze(pass, name) })
}}

func analyze(pass *analysis.Pass, name string) {
	if text := pass.Repo.Peek(name); !strings.Contains(text, "yaml") && !strings.Contains(text, "python") {
		return
	}
	project := read(pass, name)
	main := path.Join(path.Dir(name), string(project.Get("main").Str()))
	switch cmp.Or(project.Get("runtime").Field("name"), project.Get("runtime")).Str() {
	case "yaml":
		analyzeYAML(pass, name, project, main)
	case "python":
		analyzePython(pass, name, main)
	}
}

func analyzeYAML(pass *analysis.Pass, name string, project *model.Value, dir string) {
	body := project
	if main := path.Join(dir, "Main.yaml"); pass.Repo.IsFile(main) {
		body = read(pass, main)
	}
	if !slices.ContainsFunc(body.Get("resources").Fields(), func(resource *model.Value) bool { return isKubernetes(string(resource.Get("type").Str())) }) {
		return
	}
	for _, s := range stacks(pass, path.Dir(name)) {
		d := &deploy{pass: pass, dir: dir, unit: &model.Unit{Path: name, Variant: s.name}}
		d.addSteps((&template{body: body, project: project, stack: s, bindings: map[string]*binding{}}).resources())
		pass.Emit(d.unit)
	}
}

// analyzePython makes one unit for all stacks, as it reads none of their config.
func analyzePython(pass *analysis.Pass, name, main string) {
	if source.Ext(main) != ".py" {
		main = path.Join(main, "__main__.py")
	}
	if !strings.Contains(pass.Repo.Peek(main), python.Package) {
		return
	}
	file, ok := pass.Read(main)
	if !ok {
		return
	}
	pass.Claim(main)
	module, err := pysyntax.Parse(file.Text)
	if err != nil {
		pass.List(gaps.InFile(pass, main, model.Unreadable, "it does not parse as Python: "+err.Error()))
		return
	}
	resources, unread := python.Read(file, module)
	d := &deploy{pass: pass, dir: path.Dir(main), unit: &model.Unit{Path: name}}
	d.addSteps(resources)
	// Any function or component that it calls may create more.
	rest := gaps.Fragment
	if len(unread) > 0 {
		rest = model.Gap{Cause: model.UnknownValue, Name: model.Text(main), Span: unread[0].FirstLine(), Reason: fmt.Sprintf(
			"line %d creates a resource that is not followed, as in a function or under a transformation", unread[0].From().Line)}
	}
	d.unit.Hide(nil, rest)
	pass.Emit(d.unit)
}

func read(pass *analysis.Pass, name string) *model.Value {
	file, ok := pass.Read(name)
	if !ok {
		return nil
	}
	pass.Claim(name)
	documents, err := pass.Documents(file)
	switch {
	case err != nil && strings.Contains(file.Text, "{{"):
		pass.List(gaps.InFile(pass, name, model.Unreadable, "a template, which is not YAML until it is filled in"))
	case err != nil:
		if strings.Contains(strings.ToLower(file.Text), "secret") {
			file.Whole().Conceal()
		}
		pass.Broken(yamldoc.AsError(err).Span, yamldoc.AsError(err).Cause)
	case len(documents) > 0:
		return documents[0]
	}
	return nil
}

// stack is one configuration of a program.
type stack struct {
	name   string
	config *model.Value
}

// stacks returns those that have a file, or else one with no settings.
func stacks(pass *analysis.Pass, dir string) []stack {
	var found []stack
	entries, _ := pass.Repo.List(dir) // The project was just read from it.
	for _, entry := range entries {
		rest, isPulumi := strings.CutPrefix(entry.Name(), "Pulumi.")
		if name, isYAML := strings.CutSuffix(rest, ".yaml"); isPulumi && isYAML {
			found = append(found, stack{name: name, config: read(pass, path.Join(dir, entry.Name())).Get("config")})
		}
	}
	if len(found) == 0 {
		return []stack{{}}
	}
	return found
}
