package helm

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/rolllint/rolllint/analyzers/helm/internal/chartfile"
	"github.com/rolllint/rolllint/analyzers/helm/internal/remote"
	"github.com/rolllint/rolllint/analyzers/helm/internal/render"
	"github.com/rolllint/rolllint/analyzers/helm/internal/values"
	"github.com/rolllint/rolllint/analyzers/internal/compose"
	"github.com/rolllint/rolllint/internal/input/analysis"
	"github.com/rolllint/rolllint/internal/lib/memo"
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/source"
)

// installer is the analysis.ChartInstaller of one pass. It loads each chart
// once, and renders it once for each set of values.
type installer struct {
	pass       *analysis.Pass
	charts     memo.Map[string, *chartfile.Chart]
	renderings memo.Map[renderingKey, *render.Result]
	// published holds the folders of charts as its keys.
	published sync.Map
	// embedded holds where each chart is copied into another.
	embedded map[string]source.Span

	mu sync.Mutex
	// templated are the installs that name a values file through a variable, by chart.
	templated map[string][]templatedInstall
}

// basis says how much is known of the values with which a chart is installed.
type basis int

const (
	// installed is by a step in view, so what the step does not pass is not set.
	installed basis = iota
	// chosen is with the values of the command line or the config.
	chosen
	// presumed is with the defaults, or with a file that no step in view passes.
	presumed
)

// release is a chart read with its values.
type release struct {
	model.Release
	in    *installer
	chart analysis.Chart
	basis basis
	given *values.Given
	// loaded is nil if the chart's templates are out of view.
	loaded *chartfile.Chart
	// objects holds hooks and ordinary objects, in Helm's order of kinds.
	crds, objects []*model.Object
	gaps          []model.Gap
}

// contextNamespace is .Release.Namespace when that is left to the client's context.
var contextNamespace = model.Hole(".Release.Namespace")

func (in *installer) read(chart analysis.Chart, basis basis) *release {
	r := &release{in: in, chart: chart, basis: basis, given: in.given(chart.Values)}
	r.Release = model.Release{Name: chart.Release, Namespace: chart.Namespace, Values: r.given.Tree, InView: r.given.InView()}
	if chart.Path == "" {
		r.fetch()
	} else if loaded, gap := in.load(chart); loaded == nil {
		r.Chart, r.gaps = gap.Name, append(r.gaps, gap)
	} else {
		r.loaded = loaded
	}
	if r.loaded != nil {
		r.Chart, r.Name, r.Version = model.Text(r.loaded.Name), cmp.Or(r.Name, model.Text(r.loaded.Name)), r.loaded.Version
		r.render()
	}
	if chart.NoHooks {
		r.objects = slices.DeleteFunc(r.objects, isHook)
	}
	if !chart.PostRenderer.IsZero() {
		r.postRender()
	}
	for _, object := range r.objects {
		if object.Namespace == "" || object.Namespace == contextNamespace {
			object.Namespace = chart.Namespace
		}
	}
	sortByKind(r.objects)
	return r
}

// postRender leaves of each object only what names it, as the program may change the rest.
func (r *release) postRender() {
	only := func(parent *model.Value, keys ...string) *model.Value {
		kept := compose.Map(parent.At())
		for _, key := range keys {
			if field := parent.Field(key); field != nil {
				kept.Items = append(kept.Items, field)
			}
		}
		kept.Open = true
		return kept
	}
	for _, object := range r.objects {
		metadata := only(object.Body.Get("metadata"), "name", "namespace", "annotations")
		object.Body = compose.With(only(object.Body, "apiVersion", "kind"), metadata, "metadata")
		object.Inferred, object.Versioned, object.Editor = true, nil, nil
	}
	r.gaps = append(r.gaps, model.Gap{
		Cause: model.UnreadTool, Name: r.Chart, Span: r.chart.PostRenderer, Namespace: r.Namespace,
		Reason: fmt.Sprintf("a post-renderer may change anything in the chart %s: lint the output of helm template to have it checked", r.Chart),
	})
}

// chartName drops the repository and the tag from "repo/name" or "oci://host/name:tag".
func chartName(reference model.Text) model.Text {
	name := path.Base("/" + string(reference))
	if at := strings.IndexAny(name, ":@"); at >= 0 {
		name = name[:at]
	}
	return model.Text(strings.TrimPrefix(name, "/"))
}

// gapAt returns the gap of a whole file or folder.
func (in *installer) gapAt(name string, cause model.GapCause, reason string) model.Gap {
	return model.Gap{Cause: cause, Name: model.Text(path.Base(name)), Span: in.pass.Repo.Unread(name), Reason: reason}
}

// load returns nil for a chart that cannot be loaded, with the gap that says why.
func (in *installer) load(chart analysis.Chart) (*chartfile.Chart, model.Gap) {
	repo := in.pass.Repo
	name, err := repo.Resolve(chart.Path)
	if err != nil || repo.IsDir(name) && !repo.IsFile(path.Join(name, chartfile.Manifest)) {
		return nil, in.gapAt(chart.Path, model.MissingFile, "no chart is here in the repository: if a build step makes it, run that first")
	}
	loaded, err := in.charts.Get(name, func() (*chartfile.Chart, error) { return chartfile.Load(in.pass, name) })
	if broken, ok := errors.AsType[*chartfile.Error](err); ok && broken.Skeleton {
		return nil, in.gapAt(name, model.Unreadable, "the chart is a skeleton for another tool to fill in: lint the result")
	} else if ok {
		in.pass.Broken(cmp.Or(broken.Span, chart.Span, repo.Unread(name)), broken.Cause)
	}
	return loaded, in.gapAt(name, model.Unreadable, "")
}

// infer adds the objects that a chart's values show.
func (r *release) infer(chart remote.Chart) []*model.Object {
	objects := remote.Objects(chart)
	for _, object := range objects {
		object.Editor = values.Editor(r.in.pass, object.Body, nil)
	}
	r.objects = append(r.objects, objects...)
	return objects
}
