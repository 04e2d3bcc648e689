package helm

import (
	"bytes"
	"cmp"
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rolllint/rolllint/analyzers/helm/internal/chartfile"
	"github.com/rolllint/rolllint/internal/input/analysis"
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/source"
)

// environment is a values file that is an alternative to the others of its chart.
type environment struct {
	name, file string
	role       model.Role
	// install is the step that passes it through a variable, if one does.
	install *templatedInstall
}

// templatedInstall is a step that passes a file such as values-$ENV.yaml.
type templatedInstall struct {
	step  *model.Step
	chart analysis.Chart
	// layer is the index of that file among the chart's values.
	layer int
}

// noteTemplated remembers an install whose last layer out of view has a name that is partly known.
func (in *installer) noteTemplated(step *model.Step, chart analysis.Chart) {
	for i, layer := range slices.Backward(chart.Values) {
		if layer.Tree == nil || layer.Tree.Type == model.Map {
			continue
		}
		if name := layer.Tree.Text; chart.Path != "" && source.IsYAML(name.Suffix()) {
			in.mu.Lock()
			defer in.mu.Unlock()
			if in.templated == nil {
				in.templated = map[string][]templatedInstall{}
			}
			in.templated[chart.Path] = append(in.templated[chart.Path], templatedInstall{step, chart, i})
		}
		return
	}
}

// environments returns the values files of a chart that no step passes by name, those that are deployed first.
func (in *installer) environments(dir string) []environment {
	var found []environment
	seen := map[string]bool{}
	add := func(env environment) {
		if env.name != "" && !seen[env.file] && !in.pass.Claimed(env.file) {
			found, seen[env.file] = append(found, env), true
		}
	}
	installs := in.templated[dir]
	slices.SortStableFunc(installs, func(a, b templatedInstall) int { return a.step.Span.Compare(b.step.Span) })
	for _, install := range installs {
		for _, env := range in.matching(install) {
			add(env)
		}
	}
	for file, inner := range in.filesIn(dir) {
		name, role := environmentOf(inner)
		add(environment{name: name, file: file, role: role})
	}
	for _, file := range in.beside(dir) {
		name, role := environmentOf(path.Base(file))
		add(environment{name: name, file: file, role: role})
	}
	slices.SortStableFunc(found, func(a, b environment) int {
		return cmp.Compare(slices.Index(model.Roles, a.role), slices.Index(model.Roles, b.role))
	})
	return found
}

// filesIn yields the path of each file below a folder, and its path within it.
func (in *installer) filesIn(dir string) iter.Seq2[string, string] {
	prefix := strings.TrimPrefix(dir+"/", "./")
	start, _ := slices.BinarySearch(in.pass.All, prefix)
	return func(yield func(string, string) bool) {
		for _, file := range in.pass.All[start:] {
			if inner, isWithin := strings.CutPrefix(file, prefix); !isWithin || !yield(file, inner) {
				return
			}
		}
	}
}

// beside returns the files next to a chart's folder, unless another chart there may own them.
func (in *installer) beside(dir string) []string {
	var files []string
	for file, inner := range in.filesIn(path.Dir(dir)) {
		switch {
		case source.Within(dir, file):
		case path.Base(file) == chartfile.Manifest:
			return nil
		case !strings.Contains(inner, "/"):
			files = append(files, file)
		}
	}
	return files
}

// environmentOf reads a path within a chart. The name is empty for a file that is no environment's.
func environmentOf(inner string) (string, model.Role) {
	if !source.IsYAML(inner) {
		return "", ""
	}
	folder, base := path.Split(strings.TrimSuffix(inner, path.Ext(inner)))
	top, below, _ := strings.Cut(folder, "/")
	name := strings.Trim(strings.TrimSuffix(strings.TrimPrefix(base, "values"), "values"), "-_.")
	switch {
	case top == "ci":
		return "ci/" + below + cmp.Or(name, base), model.RoleTest
	case slices.Contains([]string{"values", "env", "envs", "environments", "profiles", "config"}, top):
		name = strings.TrimSuffix(below+name, "/")
	case top != "" || name == base:
		return "", ""
	}
	return name, roleOf(name)
}

func roleOf(environment string) model.Role {
	for word := range strings.FieldsFuncSeq(strings.ToLower(environment), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		switch strings.TrimRight(word, "0123456789") {
		case "example", "examples", "sample", "template", "tmpl", "demo", "local", "minikube", "kind":
			return model.RoleExample
		case "ci", "e2e", "lint", "unittest":
			return model.RoleTest
		}
	}
	return model.RoleDeployed
}

var holes = regexp.MustCompile(string(model.Hole("")[:3]) + ".*?" + string(model.Hole("")[3:]))

// matching returns the files that a name with holes can stand for. As the step's folder
// is not known, they are those nearest to the chart.
func (in *installer) matching(install templatedInstall) []environment {
	name := path.Clean(string(install.chart.Values[install.layer].Tree.Text))
	if first, rest, nested := strings.Cut(name, "/"); nested && model.Text(first).IsHole() && !model.Text(rest).Known() {
		name = rest
	}
	for strings.HasPrefix(name, "../") {
		name = name[len("../"):]
	}
	pattern, err := regexp.Compile("(?:^|/)" + holes.ReplaceAllString(regexp.QuoteMeta(name), "([^/]+)") + "$")
	if err != nil || pattern.NumSubexp() == 0 {
		return nil
	}
	for dir := install.chart.Path; ; dir = path.Dir(dir) {
		var found []environment
		for _, file := range in.pass.All {
			if !source.Within(dir, file) || !source.IsYAML(file) || in.inOtherChart(file, install.chart.Path) {
				continue
			}
			if match := pattern.FindStringSubmatch(file); match != nil && file != path.Join(install.chart.Path, "values.yaml") {
				name := strings.Join(slices.Compact(match[1:]), "/")
				found = append(found, environment{name: name, file: file, role: roleOf(name), install: &install})
			}
		}
		if len(found) > 0 || dir == "." {
			return found
		}
	}
}

func (in *installer) inOtherChart(file, chart string) bool {
	for dir := path.Dir(file); dir != chart && dir != "."; dir = path.Dir(dir) {
		if _, isChart := slices.BinarySearch(in.pass.All, path.Join(dir, chartfile.Manifest)); isChart {
			return true
		}
	}
	return false
}

// holdsValues reports whether a file is plain YAML that sets something which the chart has.
func (in *installer) holdsValues(name string, loaded *chartfile.Chart) bool {
	file, err := in.pass.Repo.Read(name)
	if err != nil {
		return false
	}
	documents, err := in.pass.Documents(file)
	if err != nil || len(documents) == 0 || model.NewObject(documents[0], source.Span{}) != nil || documents[0].Get("sops") != nil {
		return false
	}
	return slices.ContainsFunc(documents[0].Fields(), func(field *model.Value) bool {
		return loaded.Defaults.Field(field.Key) != nil || slices.ContainsFunc(loaded.Files, func(file chartfile.File) bool {
			return file.IsTemplate() && bytes.Contains(file.Data, []byte(".Values."+field.Key))
		})
	})
}

func (in *installer) environmentUnit(dir string, env environment) *model.Unit {
	var unit *model.Unit
	if env.install == nil {
		unit, _ = in.alone(dir, env.name, presumed, analysis.Values{File: env.file})
		if env.isOnlyRendered() {
			unit.Unused = "these values are for a test of rendering, and nothing in view installs them"
		}
	} else {
		unit = in.repeat(*env.install, env)
	}
	if file, err := in.pass.Repo.Read(env.file); err == nil && env.role == model.RoleTest {
		unit.TestValues = file.Line(1)
	} else if err == nil && env.role == model.RoleExample {
		unit.ExampleValues = file.Line(1)
	}
	return unit
}

// isOnlyRendered reports whether values may be dummy data. chart-testing installs each
// ci/*-values.yaml, and no convention says so of a chart's other test values.
func (e environment) isOnlyRendered() bool {
	folder, base := path.Split(strings.TrimSuffix(e.file, path.Ext(e.file)))
	if path.Base(folder) == "ci" {
		return !strings.HasSuffix(base, "-values")
	}
	return e.role == model.RoleTest || base == "test-values"
}

// repeat installs a chart as a step does, with one of the files that it may pass.
func (in *installer) repeat(install templatedInstall, env environment) *model.Unit {
	chart, step := install.chart, *install.step
	chart.Values = slices.Clone(chart.Values)
	chart.Values[install.layer] = analysis.Values{File: env.file, Span: chart.Values[install.layer].Span}
	step.Payload, step.Position = model.Payload{}, model.Position{}
	// What a step leaves to those around it cannot be judged without them.
	step.Deployer.Guessed = step.Deployer.Guessed || !step.Wait.Enabled.Is(true)
	unit := &model.Unit{Path: chart.Path, Variant: env.name}
	unit.Hide(nil, model.Gap{Cause: model.Fragment, Span: step.Span})
	// The variable may never name this file, or another step may add to it.
	in.install(unit, unit.Add(&step), chart, chosen)
	return unit
}
