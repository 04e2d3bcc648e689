package module

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Assignment is a value that a variables file gives.
type Assignment struct {
	Expression hclsyntax.Expression
	Files      Files
}

// AutomaticVarFiles lists the variables files that Terraform loads unasked, the
// one that wins last.
func (l *Loader) AutomaticVarFiles(dir string) []string {
	var named, automatic []string
	for _, name := range l.VarFiles(dir) {
		switch base := nativeName(name); {
		case base == "terraform.tfvars":
			named = append(named, name)
		case strings.HasSuffix(base, ".auto.tfvars"):
			automatic = append(automatic, name)
		}
	}
	return slices.Concat(named, automatic)
}

// VarFiles lists all variables files in a folder.
func (l *Loader) VarFiles(dir string) []string {
	return l.list(dir, func(name string) bool { return path.Ext(nativeName(name)) == ".tfvars" })
}

// Assignments reads a variables file. ok is false if it is broken.
func (l *Loader) Assignments(name string) (assignments map[string]Assignment, ok bool) {
	file, body := l.parse(name, valuesSchema)
	if body == nil {
		return nil, false
	}
	assignments = make(map[string]Assignment, len(body.Attributes))
	files := Files{file.Path: file}
	for variable, attribute := range body.Attributes {
		assignments[variable] = Assignment{attribute.Expr, files}
	}
	return assignments, true
}

// Locked returns the providers of a root module's lock file, keyed by Source.
func (l *Loader) Locked(dir string) map[string]Requirement {
	name := path.Join(dir, ".terraform.lock.hcl")
	if !l.Pass.Repo.IsFile(name) {
		return nil
	}
	file, body := l.parse(name, valuesSchema)
	if body == nil {
		return nil
	}
	locked := map[string]Requirement{}
	for _, block := range Blocks(body, Provider) {
		if version := Literal(block.Body, "version"); version != "" && len(block.Labels) == 1 {
			at := block.Body.Attributes["version"].SrcRange
			address := shortSource(block.Labels[0])
			locked[address] = Requirement{Source: address, Version: version, Span: file.Span(at.Start.Byte, at.End.Byte)}
		}
	}
	return locked
}

// Installed returns the folders into which "init" has put a root's modules,
// keyed by the names of the calls that lead to each, joined by dots.
func (l *Loader) Installed(dir string) map[string]string {
	var manifest struct {
		Modules []struct{ Key, Dir string }
	}
	raw, err := l.Pass.Repo.Bytes(path.Join(dir, ".terraform/modules/modules.json"))
	if err != nil || json.Unmarshal(raw, &manifest) != nil {
		return nil
	}
	installed := make(map[string]string, len(manifest.Modules))
	for _, entry := range manifest.Modules {
		installed[entry.Key] = path.Join(dir, strings.ReplaceAll(entry.Dir, `\`, "/"))
	}
	return installed
}
