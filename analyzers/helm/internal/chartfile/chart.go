// Package chartfile collects the files of a chart and its subcharts through the
// repository, so that nothing outside it is read.
package chartfile

import (
	"cmp"
	"path"
	"slices"
	"strings"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/rolllint/rolllint/analyzers/helm/internal/values"
	"github.com/rolllint/rolllint/analyzers/internal/compose"
	"github.com/rolllint/rolllint/internal/input/yamldoc"
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/source"
)

// Manifest is the file that makes a folder a chart.
const Manifest = "Chart.yaml"

// Chart is a chart with all that it holds.
type Chart struct {
	// Path is its folder or archive in the repository.
	Path    string
	Name    string
	Version string
	Library bool
	// Span is its name in Chart.yaml, and zero for an archive.
	Span source.Span
	// Deprecated is where Chart.yaml says that it is.
	Deprecated source.Span
	// Files are named from the chart's root. Archives have been unpacked.
	Files []File
	// Defaults are its own values over Inherited, which are those of its subcharts.
	Defaults, Inherited *model.Value
	// KubeVersion is the range of clusters that it takes.
	KubeVersion *model.Value
	// Missing are the dependencies that are not vendored.
	Missing []Dependency
}

// File is a file of a chart.
type File struct {
	Name string
	Data []byte
	// Source is nil for a file that is no text, or that came out of an archive of the repository.
	Source *source.File
	// Packed is where the archive that it came out of is named.
	Packed source.Span
	// Library marks a file of a subchart of that type.
	Library bool
}

// TemplateSize returns the bytes of the templates, which is what the time to render follows.
func (c *Chart) TemplateSize() int {
	size := 0
	for _, file := range c.Files {
		if file.IsTemplate() {
			size += len(file.Data)
		}
	}
	return size
}

// IsTemplate reports whether Helm renders the file.
func (f File) IsTemplate() bool {
	return strings.HasPrefix(f.Name, "templates/") || strings.Contains(f.Name, "/templates/")
}

// IsOwn reports whether the file is text of the repository's.
func (f File) IsOwn() bool { return f.Source != nil && !source.Fetched(f.Source.Path) }

// Dependency is an entry under "dependencies".
type Dependency struct {
	Name, Repository, Version string
	// Scope is the path of its values, whose last key is its alias or its name.
	Scope []string
	// Conditions are the paths of the values that turn it on. The first that is set decides.
	Conditions [][]string
	Span       source.Span
	// Unfetched says why it is not in the cache.
	Unfetched error
}

// Enabled reports whether the dependency is installed with the given values.
func (d Dependency) Enabled(merged *model.Value) model.Truth {
	for _, condition := range d.Conditions {
		if enabled := merged.Get(condition...).AsBool(); enabled.Known() {
			return model.TruthOf(enabled.Value)
		} else if enabled.State == model.Unknown {
			return model.Maybe
		}
	}
	return model.Yes
}

// Remote returns what "helm dependency build" would download, and nil if no address shows that.
func (d Dependency) Remote() *model.Remote {
	if scheme, _, _ := strings.Cut(d.Repository, "://"); !slices.Contains([]string{"http", "https", "oci"}, scheme) || yamldoc.IsTemplate(d.Repository+d.Version) {
		return nil
	}
	return &model.Remote{Kind: model.RemoteChart, Address: d.Repository, Name: d.Name, Version: d.Version}
}

// Key returns the alias of the dependency, or else its name.
func (d Dependency) Key() string { return d.Scope[len(d.Scope)-1] }

// under returns the dependency as the parent of its chart sees it.
func (d Dependency) under(key string) Dependency {
	d.Scope, d.Conditions = append([]string{key}, d.Scope...), slices.Clone(d.Conditions)
	for i, condition := range d.Conditions {
		d.Conditions[i] = append([]string{key}, condition...)
	}
	return d
}

func dependenciesIn(document *model.Value) []Dependency {
	var dependencies []Dependency
	for _, entry := range document.Get("dependencies").Elements() {
		text := func(key string) string { return string(entry.Get(key).Str()) }
		dependency := Dependency{
			Name: text("name"), Repository: text("repository"), Version: text("version"),
			Scope: []string{cmp.Or(text("alias"), text("name"))}, Span: entry.Nearest("name"),
		}
		for condition := range strings.FieldsFuncSeq(text("condition"), func(r rune) bool { return r == ',' || r == ' ' }) {
			dependency.Conditions = append(dependency.Conditions, strings.Split(condition, "."))
		}
		for _, tag := range entry.Get("tags").Elements() {
			dependency.Conditions = append(dependency.Conditions, []string{"tags", string(tag.Text)})
		}
		dependencies = append(dependencies, dependency)
	}
	return dependencies
}

// pin gives each dependency the version of the lock, unless that is out of date.
func pin(dependencies, locked []Dependency) {
	for i, wanted := range dependencies {
		for _, entry := range locked {
			if entry.Name == wanted.Name && chartutil.IsCompatibleRange(cmp.Or(wanted.Version, "*"), entry.Version) {
				// The lock also spells out a repository that Chart.yaml names by its alias.
				dependencies[i].Version = entry.Version
				if !strings.Contains(wanted.Repository, "://") {
					dependencies[i].Repository = entry.Repository
				}
			}
		}
	}
}

// assemble reads a chart's own files, and replaces what is under charts/ by the
// files of the subcharts. dir is empty within an archive.
func (l *loader) assemble(dir string, files []File) (*Chart, error) {
	chart := &Chart{Path: dir}
	vendored := map[string][]File{}
	var metadata *model.Value
	var dependencies, locked []Dependency
	for _, file := range files {
		if rest, found := strings.CutPrefix(file.Name, "charts/"); found {
			var folder string
			folder, file.Name, _ = strings.Cut(rest, "/")
			vendored[folder] = append(vendored[folder], file)
			continue
		}
		if file.Name == "Chart.lock" || file.Name == "requirements.lock" {
			// A lock that does not parse pins nothing.
			lock, _ := l.parse(file)
			locked = dependenciesIn(lock)
			continue
		}
		chart.Files = append(chart.Files, file)
		if file.Name != Manifest && file.Name != "requirements.yaml" && file.Name != "values.yaml" {
			continue
		}
		document, err := l.parse(file)
		if err != nil {
			return nil, err
		}
		if file.Name == "values.yaml" {
			chart.Defaults = document
			continue
		}
		dependencies = append(dependencies, dependenciesIn(document)...)
		if file.Name == Manifest {
			metadata = document
		}
	}
	chart.Name, chart.Span = string(metadata.Get("name").Str()), metadata.Nearest("name")
	if yamldoc.IsTemplate(chart.Span.Text()) {
		return nil, &Error{Span: chart.Span, Skeleton: true}
	}
	if deprecated := metadata.Get("deprecated").AsBool(); deprecated.Is(true) {
		chart.Deprecated = deprecated.Span
	}
	chart.KubeVersion = metadata.Get("kubeVersion")
	chart.Version, chart.Library = string(metadata.Get("version").Str()), metadata.Get("type").Str() == "library"

	pin(dependencies, locked)
	subcharts, err := l.subcharts(dir, vendored, dependencies)
	if err != nil {
		return nil, err
	}
	chart.adopt(subcharts, dependencies)
	return chart, nil
}

// adopt takes in the files, defaults and missing dependencies of the subcharts.
func (c *Chart) adopt(subcharts []subchart, dependencies []Dependency) {
	var inherited []*model.Value
	for _, sub := range subcharts {
		for _, file := range sub.Files {
			file.Name, file.Library = path.Join("charts", sub.folder, file.Name), file.Library || sub.Library
			c.Files = append(c.Files, file)
		}
		var keys []string
		for _, dependency := range dependencies {
			if dependency.Name == sub.Name {
				keys = append(keys, dependency.Key())
			}
		}
		if keys == nil {
			keys = []string{sub.Name}
		}
		for _, key := range keys {
			inherited = append(inherited, compose.Field(key, sub.Defaults))
			for _, missing := range sub.Missing {
				c.Missing = append(c.Missing, missing.under(key))
			}
		}
	}
	c.Inherited = compose.Map(source.Span{}, inherited...)
	c.Defaults = values.Merge(c.Inherited, c.Defaults)
	for _, dependency := range dependencies {
		if !provides(subcharts, dependency) {
			c.Missing = append(c.Missing, dependency)
		}
	}
}

// parse merges the documents of a file. Those of a packed file have no place.
func (l *loader) parse(file File) (*model.Value, error) {
	documents, err := file.Documents(l.pass)
	if err != nil {
		broken := yamldoc.AsError(err)
		return nil, &Error{Span: broken.Span.Or(file.Packed), Cause: broken.Cause, Skeleton: yamldoc.IsTemplate(broken.Document)}
	}
	var merged values.Given
	for _, document := range documents {
		merged.Add(document)
	}
	return merged.Tree, nil
}
