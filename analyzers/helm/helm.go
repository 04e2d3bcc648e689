// Package helm renders local and fetched charts, and reads any other by its values.
package helm

import (
	"maps"
	"path"
	"slices"

	"github.com/rolllint/rolllint/analyzers/helm/internal/chartfile"
	"github.com/rolllint/rolllint/internal/input/analysis"
	"github.com/rolllint/rolllint/internal/model/source"
)

// Analyzer makes a unit of each chart that no step in view installs, and of each
// environment and value set.
var Analyzer = analysis.Analyzer{
	Provide: func(pass *analysis.Pass) { pass.Charts = &installer{pass: pass, embedded: map[string]source.Span{}} },
	Run:     run,
}

func run(pass *analysis.Pass) {
	in, _ := pass.Charts.(*installer)
	charts := findCharts(pass)
	parts, dirs := map[string]bool{}, map[string]bool{}
	for _, chart := range charts {
		dirs[chart.dir] = true
		for _, dependency := range chart.dependencies {
			parts[dependency] = true
		}
	}
	// Claims are asked for before any work that runs beside adds to them.
	plans := map[string]*plan{}
	isNamed := func(chart found) bool {
		return slices.ContainsFunc(pass.Named, func(name string) bool { return source.Within(name, chart.dir) || source.Within(chart.dir, name) })
	}
	isPart := func(chart found) bool { return parts[chart.dir] || isVendored(chart.dir, dirs) }
	namesChart := slices.ContainsFunc(charts, func(chart found) bool { return isNamed(chart) && !chart.library && !isPart(chart) })
	for _, chart := range charts {
		// The command line's values are not meant for a chart that is read only as the context of a named one.
		inputs := pass.Inputs
		if namesChart && !isNamed(chart) {
			inputs = analysis.Inputs{}
		}
		if !chart.library {
			plans[chart.dir] = in.plan(chart.dir, isPart(chart), inputs)
		}
	}
	pass.Each(slices.Sorted(maps.Keys(plans)), func(dir string) { in.judge(dir, plans[dir]) })
	claimFiles(pass, charts)
}

// isVendored reports whether a folder lies in charts/ of one of the charts.
func isVendored(dir string, charts map[string]bool) bool {
	for ; dir != "."; dir = path.Dir(dir) {
		if path.Base(dir) == "charts" && charts[path.Dir(dir)] {
			return true
		}
	}
	return false
}

// found is a chart among the files in scope.
type found struct {
	dir          string
	library      bool
	dependencies []string
}

func findCharts(pass *analysis.Pass) []found {
	var charts []found
	seen := map[string]bool{}
	for _, name := range pass.Files {
		if path.Base(name) != chartfile.Manifest {
			continue
		}
		dir, err := pass.Repo.Resolve(path.Dir(name))
		if err != nil || seen[dir] {
			continue
		}
		seen[dir] = true
		chart := found{dir: dir}
		// Loading the chart reports what is wrong with this file.
		if file, err := pass.Repo.Read(name); err == nil {
			if documents, _ := pass.Documents(file); len(documents) > 0 {
				chart.library = documents[0].Get("type").Str() == "library"
				chart.dependencies = chartfile.LocalDependencies(pass, dir, documents[0])
			}
		}
		charts = append(charts, chart)
	}
	return charts
}

// claimFiles keeps what is in a chart from being read as plain manifests. A chart
// at the root of the repository owns only the folders that Helm reads.
func claimFiles(pass *analysis.Pass, charts []found) {
	owned := map[string]bool{}
	for _, chart := range charts {
		pass.Claim(chart.dir)
		for _, part := range []string{".", "templates", "crds", "charts", chartfile.Manifest, "values.yaml"} {
			owned[path.Join(chart.dir, part)] = true
		}
	}
	for _, name := range pass.Files {
		for within := name; len(owned) > 0 && within != "." && within != "/"; within = path.Dir(within) {
			if owned[within] {
				pass.Claim(name)
				break
			}
		}
	}
}
