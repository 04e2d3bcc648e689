package render

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	"sigs.k8s.io/yaml"
)

// renderChart is the child's work.
func renderChart(request *Request) *Result {
	t := newTracer(request.Values)
	result := t.render(request)
	if !t.tokens.replacedDefault || !slices.ContainsFunc(result.Faults, Fault.mayBeOfToken) {
		return result
	}
	// A token passes for no version or number. The default does, and what is made of it is still unknown.
	t = newTracer(request.Values)
	t.tokens.keepsDefaults = true
	if second := t.render(request); len(second.Outputs) > len(result.Outputs) {
		return second
	}
	return result
}

func (t *tracer) render(request *Request) *Result {
	loaded, indexes, err := load(request.Files)
	if err != nil {
		return broken(err.Error())
	}
	if request.Defaults != nil {
		loaded.Values = t.tokens.table(*request.Defaults, nil)
	}
	doubtful := t.doubtfulCharts(loaded, nil, loaded.Name())
	top, err := t.prepare(loaded, request)
	if err != nil {
		return broken(err.Error())
	}
	if request.Validate {
		t.validate(loaded, asTable(top["Values"]), nil, indexes)
	}
	t.values.dropNulls(loaded, asTable(top["Values"]))
	t.program.unseen = request.Unseen
	t.shareGlobals(asTable(top["Values"]))
	t.instrumentChart(loaded, indexes, map[*common.File]bool{})
	if request.Incomplete {
		loaded.Templates = append(loaded.Templates, t.program.missingHelpers())
	}
	t.run(loaded, top)

	t.settleUnfilled()
	result := &t.result
	result.Partial = result.Partial || len(doubtful) > 0
	slices.SortFunc(result.Outputs, func(a, b Output) int { return cmp.Compare(a.Name, b.Name) })
	for i := range result.Outputs {
		output := &result.Outputs[i]
		output.Doubtful = slices.ContainsFunc(doubtful, func(prefix string) bool { return strings.HasPrefix(output.Name, prefix) })
	}
	for _, crd := range loaded.CRDObjects() {
		if len(crd.File.Data) > 0 {
			result.CRDs = append(result.CRDs, indexes[&crd.File.Data[0]])
		}
	}
	slices.Sort(result.CRDs)
	result.CRDs = slices.Compact(result.CRDs)
	return result
}

// fileIndexes finds a request's file by its first byte, since the loader renames
// files but does not copy them.
type fileIndexes map[*byte]int

func load(files []File) (*chart.Chart, fileIndexes, error) {
	buffered, indexes := make([]*archive.BufferedFile, len(files)), fileIndexes{}
	for i, file := range files {
		buffered[i] = &archive.BufferedFile{Name: file.Name, Data: file.Data}
		if path.Base(file.Name) == "Chart.yaml" {
			buffered[i].Data = withVersion(file.Data)
		}
		if len(file.Data) > 0 {
			indexes[&file.Data[0]] = i
		}
	}
	loaded, err := loader.LoadFiles(buffered)
	return loaded, indexes, err
}

// withVersion stands in for "helm package --version", as many a Chart.yaml holds
// only a placeholder that Helm would refuse.
func withVersion(manifest []byte) []byte {
	var metadata map[string]any
	if yaml.Unmarshal(manifest, &metadata) != nil || metadata == nil || chartutil.IsCompatibleRange(">=0.0.0-0", fmt.Sprint(metadata["version"])) {
		return manifest
	}
	metadata["version"] = "0.0.0"
	changed, _ := yaml.Marshal(metadata) // It was just decoded.
	return changed
}

// prepare drops the disabled subcharts and returns what templates see as ".".
func (t *tracer) prepare(loaded *chart.Chart, request *Request) (common.Values, error) {
	defaults, err := commonutil.CoalesceValues(loaded, nil)
	if err != nil {
		return nil, err
	}
	t.values.defaults = defaults
	given := t.tokens.table(request.Values, defaults)
	if err := chartutil.ProcessDependencies(loaded, given); err != nil {
		return nil, err
	}
	release := common.ReleaseOptions{
		Name: t.tokens.hide(request.Release), Namespace: t.tokens.hide(request.Namespace), Revision: 1, IsInstall: true,
	}
	// Helm's own validation follows the URLs in a schema.
	top, err := commonutil.ToRenderValuesWithSchemaValidation(loaded, given, release, capabilitiesOf(request.KubeMinor), true)
	if err == nil {
		t.values.register(top["Values"], nil)
	}
	return top, err
}

// doubtfulCharts returns the prefixes of the outputs of those subcharts that an
// unknown value turns on or off.
func (t *tracer) doubtfulCharts(parent *chart.Chart, scope []string, name string) []string {
	var prefixes []string
	for _, dependency := range parent.Metadata.Dependencies {
		alias := cmp.Or(dependency.Alias, dependency.Name)
		inner := path.Join(name, "charts", alias)
		var switches [][]string
		for condition := range strings.FieldsFuncSeq(dependency.Condition, func(r rune) bool { return r == ',' || r == ' ' }) {
			switches = append(switches, slices.Concat(scope, strings.Split(condition, ".")))
		}
		for _, tag := range dependency.Tags {
			switches = append(switches, []string{"tags", tag})
		}
		if slices.ContainsFunc(switches, t.values.given.unsure) {
			prefixes = append(prefixes, inner+"/")
		}
		for _, sub := range parent.Dependencies() {
			if sub.Name() == dependency.Name {
				prefixes = append(prefixes, t.doubtfulCharts(sub, append(slices.Clip(scope), alias), inner)...)
			}
		}
	}
	return prefixes
}

// instrumentChart rewrites each template once, although aliases share them.
func (t *tracer) instrumentChart(loaded *chart.Chart, indexes fileIndexes, done map[*common.File]bool) {
	for _, file := range loaded.Templates {
		if done[file] || len(file.Data) == 0 {
			continue
		}
		done[file] = true
		text, fault := t.program.instrument(indexes[&file.Data[0]], string(file.Data))
		if fault != nil {
			t.fault(*fault)
			t.result.Partial = true
		}
		file.Data = []byte(text)
	}
	for _, sub := range loaded.Dependencies() {
		t.instrumentChart(sub, indexes, done)
	}
}

// run renders every template. The engine stops at the first that fails, so it is
// started again, and then passes over those that have had their turn.
func (t *tracer) run(loaded *chart.Chart, top common.Values) {
	helm := engine.Engine{CustomTemplateFuncs: t.functions()}
	for {
		_, err := helm.RenderWithContext(context.Background(), loaded, top)
		if err == nil {
			return
		}
		if _, rest, found := strings.Cut(err.Error(), `): function "`); found && t.output == nil {
			if name, _, _ := strings.Cut(rest, `"`); helm.CustomTemplateFuncs[name] == nil {
				helm.CustomTemplateFuncs[name] = t.undefined(name)
				continue
			}
		}
		if t.omitCulprit() {
			delete(t.begun, t.output.Name)
			t.output, t.stack = nil, nil
			continue
		}
		t.result.Partial = t.result.Partial || !t.inNotes()
		if t.stopped != nil {
			t.fault(Fault{Kind: Broken, Place: t.at, Cause: t.stopped.Error()})
			return
		}
		if t.output == nil {
			t.fault(Fault{Kind: Broken, Place: Place{File: NoFile}, Cause: lastCause(err)})
			return
		}
		// What a missing helper did not print may be the cause, and is told already.
		if !t.output.Incomplete {
			t.fault(t.failure(lastCause(err)))
		} else if !t.inNotes() {
			t.result.Lost = append(t.result.Lost, t.output.Name)
		}
		t.output, t.stack = nil, nil
	}
}
