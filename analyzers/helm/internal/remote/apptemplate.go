package remote

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/rolllint/rolllint/analyzers/helm/internal/values"
	"github.com/rolllint/rolllint/analyzers/internal/compose"
	"github.com/rolllint/rolllint/internal/model"
)

// appTemplate follows bjw-s's app-template chart, from the source of its common
// library at 2.6.0, 3.7.3 and 4.1.1, and its manual for what came later. That
// chart has no defaults for most fields, so what its values leave out is absent.
type appTemplate struct {
	values node
	chart  Chart
	// major is the chart's major version.
	major       int
	fullName    model.Text
	controllers []node
}

// The major versions at which the chart's behaviour changed.
const (
	// Up to mainDefaults there is a controller, a container and a Service named
	// "main", and that container has three probes.
	mainDefaults = 2
	// From shortNames the only item of a kind has no suffix.
	shortNames = 4
)

// isAppTemplate also goes by the shape of the values, since the chart's name is
// often in a source that is out of view. Version 1 has the common spellings.
func isAppTemplate(chart Chart) bool {
	return slices.ContainsFunc(chart.Values.Field("controllers").Fields(), func(controller node) bool {
		return chart.Name == "app-template" || slices.ContainsFunc(controller.Field("containers").Fields(), func(container node) bool {
			return container.Field("image").Field("repository") != nil
		})
	})
}

func newAppTemplate(chart Chart) *appTemplate {
	a := &appTemplate{values: untemplated(chart.Values, chart.Release), chart: chart, major: shortNames}
	major, _, _ := strings.Cut(strings.TrimLeft(string(chart.Version), "v^~>= "), ".")
	if known, err := strconv.Atoi(major); err == nil && chart.Name == "app-template" {
		a.major = known
	}
	if a.major <= mainDefaults {
		a.values = values.Merge(mainItems(), a.values)
	}
	override := func(key string) model.Text {
		return cmp.Or(shown(a.values.Field("global"), key), shown(a.values, key)).Str()
	}
	a.fullName = chart.Release
	if name := override("nameOverride"); !strings.Contains(string(chart.Release), string(name)) {
		a.fullName += "-" + name
	}
	a.fullName = cmp.Or(override("fullnameOverride"), a.fullName)
	a.controllers = a.items("controllers")
	return a
}

// mainItems returns the defaults of version 2 that bear on a rollout.
func mainItems() node {
	probe := func(key string, more ...node) node {
		return fields(key, text("enabled", "true"), fields("spec", more...))
	}
	probes := fields("probes", probe("liveness"), probe("readiness"), probe("startup", number("periodSeconds", 5), number("failureThreshold", 30)))
	return fields("",
		fields("controllers", fields("main", fields("containers", fields("main", probes)))),
		fields("service", fields("main", text("controller", "main"), fields("ports", fields("http")))),
		fields("persistence", fields("config", text("enabled", "false"), text("accessMode", "ReadWriteOnce"))))
}

// items returns those of a top-level map that are not turned off.
func (a *appTemplate) items(key string) []node { return active(a.values.Field(key)) }

func active(items node) []node {
	return slices.DeleteFunc(slices.Clone(items.Fields()), func(item node) bool {
		return item.Type != model.Map || enabled(item, true) == model.No
	})
}

// name returns the name of the object of one item among count of its kind.
func (a *appTemplate) name(item node, count int) model.Text {
	if forced := shown(item, "forceRename"); forced != nil {
		return forced.Text
	}
	name := a.fullName
	add := func(suffix model.Text) {
		if suffix != "" && suffix != name && (a.major < shortNames || !strings.HasSuffix(string(name), "-"+string(suffix))) {
			name += "-" + suffix
		}
	}
	if a.major < shortNames {
		if override := shown(item, "nameOverride"); override != nil || item.Key != "main" || a.major > mainDefaults {
			add(cmp.Or(override.Str(), model.Text(item.Key)))
		}
		return name
	}
	if prefix := shown(item, "prefix").Str(); prefix != "" && prefix != name {
		name = prefix + "-" + name
	}
	if count > 1 || shown(a.values.Field("global"), "alwaysAppendIdentifierToResourceName").AsBool().Is(true) {
		add(model.Text(item.Key))
	}
	add(shown(item, "suffix").Str())
	return name
}

func (a *appTemplate) object(apiVersion, kind string, item node, count int, rest ...node) *model.Object {
	metadata := someFields("metadata", text("name", a.name(item, count)),
		cmp.Or(compose.Field("annotations", shown(item, "annotations")), fields("annotations")), opened("labels", shown(item, "labels")))
	made := object(apiVersion, kind, item.At().Or(a.chart.Span), metadata, rest...)
	made.Doubtful = enabled(item, true) == model.Maybe
	return made
}

func (a *appTemplate) objects() []*model.Object {
	var objects []*model.Object
	for _, controller := range a.controllers {
		objects = append(objects, a.controller(controller)...)
	}
	services := a.items("service")
	for _, service := range services {
		if controller := a.controllerOf(service); controller != nil {
			spec := someFields("spec", a.selector("selector", controller), cmp.Or(compose.Field("type", service.Get("type")), text("type", "ClusterIP")))
			objects = append(objects, a.object("v1", "Service", service, len(services), spec))
		}
	}
	claims := a.claims()
	for _, claim := range claims {
		objects = append(objects, a.object("v1", "PersistentVolumeClaim", claim, len(claims), claimSpec(claim)))
	}
	for _, secret := range a.values.Field("secrets").Fields() {
		values.Conceal(secret.Field("stringData"))
	}
	return objects
}

// controllerOf returns the controller that a Service selects.
func (a *appTemplate) controllerOf(service node) node {
	named := shown(service, "controller")
	for _, controller := range a.controllers {
		if named.Str() == model.Text(controller.Key) || named == nil && len(a.controllers) == 1 {
			return controller
		}
	}
	return nil
}

func (a *appTemplate) selector(key string, controller node) node {
	label := "app.kubernetes.io/controller"
	if a.major < shortNames {
		label = "app.kubernetes.io/component"
	}
	name := cmp.Or(shown(a.values.Field("global"), "nameOverride").Str(), a.chart.Release)
	return fields(key, text(label, model.Text(controller.Key)), text("app.kubernetes.io/name", name), text("app.kubernetes.io/instance", a.chart.Release))
}

// controller returns the workload, and its disruption budget if it has one.
func (a *appTemplate) controller(c node) []*model.Object {
	selector := fields("selector", a.selector("matchLabels", c))
	template := a.podTemplate(c)
	replicas := compose.Field("replicas", c.Get("replicas"))
	if c.Field("replicas") == nil && c.Complete() {
		replicas = number("replicas", 1)
	}
	workload := func(apiVersion, kind string, spec ...node) *model.Object {
		return a.object(apiVersion, kind, c, len(a.controllers), at(fields("spec", spec...), c))
	}
	var made *model.Object
	switch cmp.Or(shown(c, "type").Str(), "deployment") {
	case "deployment":
		made = workload("apps/v1", "Deployment", replicas, strategy("strategy", c, "Recreate"), selector, template,
			// Up to version 5.0 the chart has no such values, so a layer out of view does not set them.
			shown(c, "progressDeadlineSeconds"), shown(c, "minReadySeconds"))
	case "statefulset":
		made = workload("apps/v1", "StatefulSet", append(copied(c.Get("statefulset"), "podManagementPolicy"),
			replicas, strategy("updateStrategy", c, "RollingUpdate"), selector, template, claimTemplates(c))...)
	case "daemonset":
		// Up to version 4.1 the chart passes over a DaemonSet's strategy.
		var rolling node
		if shown(c, "strategy", "rollingUpdate") != nil {
			rolling = someFields("updateStrategy")
		}
		made = workload("apps/v1", "DaemonSet", selector, template, rolling)
	case "job":
		made = workload("batch/v1", "Job", append(copied(c.Get("job"), jobFields...), template)...)
	case "cronjob":
		job := fields("jobTemplate", fields("spec", append(copied(c.Get("cronjob"), jobFields...), template)...))
		made = workload("batch/v1", "CronJob", append(copied(c.Get("cronjob"), "schedule", "suspend"), job)...)
	default:
		return nil
	}
	budget := shown(c, "podDisruptionBudget")
	if shown(budget, "minAvailable", "maxUnavailable") == nil {
		return []*model.Object{made}
	}
	return []*model.Object{made, object("policy/v1", "PodDisruptionBudget", budget.At(), someFields("metadata", text("name", made.Name)),
		fields("spec", append(copied(budget, "minAvailable", "maxUnavailable"), selector)...))}
}

var jobFields = []string{"activeDeadlineSeconds", "ttlSecondsAfterFinished", "backoffLimit", "parallelism", "completions"}

func strategy(key string, controller node, byDefault model.Text) node {
	written := controller.Get("strategy")
	kind := cmp.Or(compose.Field("type", written), at(text("type", byDefault), controller))
	settings := controller.Get("rollingUpdate")
	// The chart drops a zero under the short names, as it tests them with "with".
	limit := func(long, short string) node {
		if value := shown(settings, long); value != nil {
			return value
		}
		if value := settings.Get(short); value != nil && (value.Type != model.Number || value.Text != "0") {
			return value.Named(long)
		}
		return nil
	}
	rolling := at(fields("rollingUpdate", limit("maxUnavailable", "unavailable"), limit("maxSurge", "surge")), settings)
	if key == "updateStrategy" {
		rolling = at(fields("rollingUpdate", limit("partition", "partition")), settings)
	}
	if len(rolling.Items) == 0 || kind.Text.Equal("RollingUpdate") == model.No {
		rolling = nil
	}
	return at(fields(key, kind, rolling), cmp.Or(written, controller))
}

// claims returns the items of persistence for which the chart makes a claim.
func (a *appTemplate) claims() []node {
	return slices.DeleteFunc(a.items("persistence"), func(item node) bool {
		return volumeType(item) != "persistentVolumeClaim" || shown(item, "existingClaim") != nil
	})
}

func volumeType(item node) string {
	return string(cmp.Or(shown(item, "type").Str(), "persistentVolumeClaim"))
}

func claimSpec(claim node) node {
	var modes node
	if mode := claim.Get("accessMode"); mode != nil {
		modes = at(list("accessModes", mode.Named("")), mode)
	}
	return at(fields("spec", modes, compose.Field("storageClassName", claim.Get("storageClass")), compose.Field("volumeName", claim.Get("volumeName")),
		fields("resources", fields("requests", compose.Field("storage", claim.Get("size"))))), claim)
}

func claimTemplates(controller node) node {
	var templates []node
	for _, claim := range controller.Get("statefulset", "volumeClaimTemplates").Elements() {
		templates = append(templates, fields("", fields("metadata", copied(claim, "name", "labels")...), claimSpec(claim)))
	}
	return list("volumeClaimTemplates", templates...)
}
