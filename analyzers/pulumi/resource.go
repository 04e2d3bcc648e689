package pulumi

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/rolllint/rolllint/analyzers/internal/compose"
	"github.com/rolllint/rolllint/analyzers/internal/gaps"
	"github.com/rolllint/rolllint/analyzers/pulumi/internal/program"
	"github.com/rolllint/rolllint/internal/input/analysis"
	"github.com/rolllint/rolllint/internal/input/yamldoc"
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/source"
)

const releaseType = "kubernetes:helm.sh/v3:Release"

// deploy is one run of a program.
type deploy struct {
	pass *analysis.Pass
	// dir is where the program runs.
	dir  string
	unit *model.Unit
}

// addSteps gives every resource a step, as one of another provider still carries order.
func (d *deploy) addSteps(resources []*program.Resource) {
	steps := map[*program.Resource]*model.Step{}
	for _, resource := range resources {
		steps[resource] = d.unit.Add(&model.Step{Title: resource.Name, Span: resource.Span})
	}
	for _, resource := range resources {
		step, options := steps[resource], resource.Options
		for _, before := range resource.Uses {
			if before != resource {
				step.After = append(step.After, steps[before])
			}
		}
		if !isKubernetes(resource.Type) {
			continue
		}
		step.Deployer, step.Action = model.Deployer{Tool: model.ToolPulumi}, model.ActionApply
		if version := options.Get("version"); version.AsString().Known() {
			step.Deployer.Version, step.Deployer.VersionSpan = string(version.Text), version.At()
		}
		step.Cluster, step.Control.Conditional = resource.Provider, resource.Conditional
		step.Options = model.Options{ServerSide: true, Replaces: true}
		step.Wait = waitOf(resource.Properties, options)
		if resource.Written != nil {
			step.Editor = stepEditor(resource.Written)
		}
		first := len(d.unit.Objects)
		d.apply(step, resource)
		for _, object := range d.unit.Objects[first:] {
			object.Doubtful = object.Doubtful || resource.Conditional
		}
		for _, object := range step.Objects {
			object.Adopts = object.Adopts || options.Get("import") != nil
			for _, ignored := range options.Get("ignoreChanges").Elements() {
				object.Unmanaged = append(object.Unmanaged, string(ignored.Text))
			}
		}
	}
}

func isKubernetes(token string) bool { return strings.HasPrefix(token, "kubernetes:") }

func waitOf(properties, options *model.Value) model.Wait {
	annotations := properties.Get("metadata", "annotations")
	wait := model.Wait{
		Enabled:       compose.Negated(cmp.Or(annotations.Field("pulumi.com/skipAwait"), properties.Field("skipAwait")).AsBool()),
		Timeout:       options.Get("customTimeouts", "create").AsDuration(),
		UpdateTimeout: options.Get("customTimeouts", "update").AsDuration(),
	}
	if seconds := annotations.Field("pulumi.com/timeoutSeconds").AsSeconds(); wait.Timeout.State == model.Absent {
		wait.Timeout, wait.UpdateTimeout = seconds, cmp.Or(wait.UpdateTimeout, seconds)
	}
	return wait
}

// apply adds what a resource of the Kubernetes provider sends.
func (d *deploy) apply(step *model.Step, resource *program.Resource) {
	token, properties := resource.Type, resource.Properties
	module, kind, _ := strings.Cut(strings.TrimPrefix(token, "kubernetes:"), ":")
	switch {
	case token == releaseType:
		d.install(step, resource)
	case kind == "Chart" && d.pass.Charts != nil:
		objects, unseen := d.pass.Charts.Template(d.chart(resource))
		d.add(step, objects, unseen)
	case kind == "Directory":
		written := properties.Get("directory").Str()
		dir, unseen := gaps.Overlay(d.pass, written, path.Join(d.dir, string(written)), step.Span)
		var objects []*model.Object
		if unseen == nil {
			objects, unseen = d.pass.Overlays.Build(dir)
		}
		d.add(step, objects, unseen)
	case kind == "ConfigFile" || kind == "ConfigGroup":
		d.applyYAML(step, properties)
	case kind != "Chart" && properties != nil:
		d.applyTyped(step, resource, module, kind)
	}
}

// install adds a release as a part of its resource, which keeps it in Pulumi's graph.
// The provider embeds Helm 3, and waits unless it is told not to.
func (d *deploy) install(step *model.Step, resource *program.Resource) {
	properties := resource.Properties
	timeout := properties.Get("timeout").AsSeconds()
	release := d.unit.Add(&model.Step{
		Title: step.Title, Span: step.Span, Action: step.Action, Cluster: step.Cluster, Editor: step.Editor,
		Deployer: model.Deployer{Tool: model.ToolHelm, Version: "3"},
		Wait: model.Wait{
			Enabled: step.Wait.Enabled.Default(true), Jobs: properties.Get("waitForJobs").AsBool(), Timeout: timeout, UpdateTimeout: timeout,
		},
		Position: model.Position{Parent: step},
	})
	step.Action, step.Wait = model.ActionNone, model.Wait{}
	if d.pass.Charts != nil {
		d.pass.Charts.Install(d.unit, release, d.chart(resource))
	}
}

func (d *deploy) add(step *model.Step, objects []*model.Object, unseen []model.Gap) {
	d.unit.Apply(step, objects...)
	d.unit.Hide(step, unseen...)
}

func (d *deploy) applyYAML(step *model.Step, properties *model.Value) {
	for _, file := range append(slices.Clone(properties.Get("files").Elements()), properties.Get("file")) {
		if file != nil {
			objects, unseen := gaps.Manifests(d.pass, file.Text, path.Join(d.dir, string(file.Text)), false, file.At())
			d.add(step, objects, unseen)
		}
	}
	if text := properties.Get("yaml"); text != nil {
		objects, err := d.pass.Manifests.Text(text.Excerpt())
		if d.unit.Apply(step, objects...); err != nil || text.Type != model.String {
			d.unit.Hide(step, gaps.Unparsed("", text.At()))
		}
	}
	for _, body := range properties.Get("objs").Elements() {
		if object := model.NewObject(body, body.Span); object != nil {
			concealSecret(object)
			d.unit.Apply(step, object)
		}
	}
}

func (d *deploy) applyTyped(step *model.Step, resource *program.Resource, module, kind string) {
	body := resource.Properties
	kind, patches := strings.CutSuffix(kind, "Patch")
	if kind != "CustomResource" {
		body = compose.With(body, compose.Text("", strings.TrimPrefix(module, "core/")), "apiVersion")
		body = compose.With(body, compose.Text("", kind), "kind")
	}
	object := model.NewObject(body, resource.Span)
	if object == nil {
		return
	}
	// Pulumi makes up a name where none is written.
	object.Name = cmp.Or(object.Name, model.Hole(resource.Name+".metadata.name"))
	object.Adopts, object.Inferred = patches, patches
	if patches {
		object.Body = compose.Opened(body)
	}
	if written := resource.Written.Get("properties"); written != nil && written.Type == model.Map {
		object.Editor = yamldoc.Editor(written)
	}
	concealSecret(object)
	d.unit.Apply(step, object)
}

func concealSecret(object *model.Object) {
	if object.Kind != "Secret" {
		return
	}
	for _, data := range []*model.Value{object.Body.Get("data"), object.Body.Get("stringData")} {
		if !data.Complete() {
			data.Span.Conceal()
		}
		for _, field := range data.Fields() {
			field.Span.Conceal()
		}
	}
}

func (d *deploy) chart(resource *program.Resource) analysis.Chart {
	properties := resource.Properties
	name := cmp.Or(properties.Get("chart"), properties.Get("path"))
	chart := analysis.Chart{
		Name: model.Text(path.Base(string(name.Str()))), Repository: cmp.Or(properties.Get("repositoryOpts", "repo"), properties.Get("fetchOpts", "repo"), properties.Get("repo")).Str(),
		Version: properties.Get("version").Str(), Span: name.At(),
		Release:   cmp.Or(properties.Get("name").Str(), model.Text(resource.Name)),
		Namespace: properties.Get("namespace").Str(), SkipCRDs: properties.Get("skipCrds").AsBool().Is(true),
	}
	if dir := path.Join(d.dir, string(name.Str())); chart.Repository == "" && d.pass.Repo.IsFile(path.Join(dir, "Chart.yaml")) {
		chart.Path = dir
	}
	if create := properties.Get("createNamespace").AsBool(); create.Is(true) {
		chart.CreateNamespace = create.Span
	}
	assets := properties.Get("valueYamlFiles")
	if !assets.Complete() {
		assets = compose.List(assets.Span, assets)
	}
	for _, asset := range assets.Elements() {
		layer := analysis.Values{Tree: model.Scalar(model.Hole(""), source.Span{}), Span: asset.Span}
		file := cmp.Or(asset.Field("fn::fileAsset"), asset.Field("fn::FileAsset"))
		if name := path.Join(d.dir, string(file.Str())); d.pass.Repo.IsFile(name) {
			layer.File, layer.Tree = name, nil
		}
		chart.Values = append(chart.Values, layer)
	}
	if values := properties.Get("values"); values != nil {
		chart.Values = append(chart.Values, analysis.Values{Tree: values, Span: values.At()})
	}
	return chart
}
