package remote

import (
	"cmp"
	"slices"

	"github.com/rolllint/rolllint/analyzers/helm/internal/values"
	"github.com/rolllint/rolllint/analyzers/internal/compose"
	"github.com/rolllint/rolllint/internal/model"
)

var podOptions = []string{
	"affinity", "hostNetwork", "imagePullSecrets", "nodeSelector", "priorityClassName", "resourceClaims", "restartPolicy",
	"runtimeClassName", "terminationGracePeriodSeconds", "tolerations", "topologySpreadConstraints",
}

func (a *appTemplate) podTemplate(controller node) node {
	options := withDefaults(controller.Get("pod"), a.values.Get("defaultPodOptions"), shown(a.values, "defaultPodOptionsStrategy"))
	labels := values.Merge(a.selector("labels", controller), compose.Field("labels", shown(options, "labels")))
	annotations := opened("annotations", cmp.Or(shown(options, "annotations"), fields("")))
	spec := fields("spec", append(copied(options, podOptions...),
		a.containers(controller, "initContainers"), a.containers(controller, "containers"), a.volumes(controller),
		compose.Field("serviceAccountName", shown(controller.Field("serviceAccount"), "name")))...)
	return at(fields("template", fields("metadata", labels, annotations), at(spec, controller)), controller)
}

// withDefaults fills in what is not set, or under the strategy "merge", merges at every level.
func withDefaults(own, defaults, strategy node) node {
	if own == nil || defaults == nil || strategy.Str() == "merge" {
		return values.Merge(defaults, own)
	}
	filled := own.Named(own.Key)
	filled.Open, filled.Items = own.Open || !defaults.Complete(), slices.Clone(own.Items)
	for _, field := range defaults.Fields() {
		if own.Type == model.Map && own.Field(field.Key) == nil {
			filled.Items = append(filled.Items, field)
		}
	}
	return filled
}

func (a *appTemplate) containers(controller node, key string) node {
	defaults := shown(controller, "defaultContainerOptions")
	if key == "initContainers" && shown(controller, "applyDefaultContainerOptionsToInitContainers").AsBool().Is(false) {
		defaults = nil
	}
	var containers []node
	for _, written := range active(controller.Field(key)) {
		c := withDefaults(written, defaults, shown(controller, "defaultContainerOptionsStrategy"))
		items := []node{
			text("name", cmp.Or(shown(c, "nameOverride").Str(), model.Text(c.Key))),
			cmp.Or(image(c.Get("image")), text("image", model.Hole(""))), compose.Field("imagePullPolicy", c.Get("image", "pullPolicy")),
			words("command", c), words("args", c), environment(c.Get("env")), environmentSources(c.Get("envFrom")),
			a.probe(controller, c, "liveness"), a.probe(controller, c, "readiness"), a.probe(controller, c, "startup"),
		}
		containers = append(containers, at(fields("", append(items, copied(c, "ports", "resources", "restartPolicy", "lifecycle")...)...), written))
	}
	// The chart ranges over a map, which goes by key.
	slices.SortStableFunc(containers, func(x, y node) int { return cmp.Compare(x.Get("name").Str(), y.Get("name").Str()) })
	return at(list(key, containers...), controller.Field(key))
}

// words accepts a list, or one string for a list of one.
func words(key string, container node) node {
	value := container.Get(key)
	if value != nil && value.Type == model.String {
		return at(list(key, value.Named("")), value)
	}
	return compose.Field(key, value)
}

// environment accepts a list in API spelling, or a map by name.
func environment(env node) node {
	if env == nil || env.Type != model.Map {
		return compose.Field("env", env)
	}
	var variables []node
	for _, variable := range env.Items {
		value := variable.Named("value")
		if variable.Type == model.Map {
			value = cmp.Or(shown(variable, "value", "valueFrom"), variable.Named("valueFrom"))
		}
		variables = append(variables, at(fields("", text("name", model.Text(variable.Key)), value), variable))
	}
	return list("env", variables...)
}

// environmentSources keeps the entries that name their source, as the others
// refer to the chart's own objects.
func environmentSources(sources node) node {
	var named []node
	for _, entry := range sources.Elements() {
		if shown(entry, "secretRef", "configMapRef").Field("name") != nil {
			named = append(named, entry)
		}
	}
	return list("envFrom", named...)
}

// probe returns a custom probe as it is written. Any other has only the timings
// of its spec, and exists only if a Service gives it a port.
func (a *appTemplate) probe(controller, container node, name string) node {
	key, probe := name+"Probe", container.Get("probes", name)
	switch {
	case probe == nil:
		return nil
	case !probe.Complete() && shown(probe, "enabled") == nil, enabled(probe, false) == model.Maybe:
		return text(key, model.Hole(""))
	case enabled(probe, false) == model.No:
		return nil
	case shown(probe, "custom").AsBool().Is(true):
		return compose.Field(key, probe.Get("spec"))
	}
	served := slices.ContainsFunc(a.items("service"), func(service node) bool { return a.controllerOf(service) == controller })
	if !served && shown(probe, "port") == nil {
		return nil
	}
	handler := someFields("tcpSocket")
	switch shown(probe, "type").Str() {
	case "HTTP", "HTTPS":
		handler = someFields("httpGet", copied(probe, "path")...)
	case "GRPC":
		handler = someFields("grpc")
	}
	timings := copied(probe.Get("spec"), "initialDelaySeconds", "periodSeconds", "timeoutSeconds", "failureThreshold")
	return at(fields(key, append(timings, handler)...), probe)
}

func (a *appTemplate) volumes(controller node) node {
	var volumes []node
	for _, item := range a.items("persistence") {
		advanced := item.Field("advancedMounts")
		if len(advanced.Fields()) > 0 && advanced.Field(controller.Key) == nil && len(item.Field("globalMounts").Elements()) == 0 {
			continue
		}
		volumes = append(volumes, at(fields("", append(a.volumeSource(item), text("name", model.Text(item.Key)))...), item))
	}
	return at(list("volumes", volumes...), a.values.Field("persistence"))
}

func (a *appTemplate) volumeSource(item node) []node {
	switch kind := volumeType(item); kind {
	case "persistentVolumeClaim":
		name := cmp.Or(compose.Field("claimName", shown(item, "existingClaim")), at(text("claimName", a.name(item, len(a.claims()))), item))
		return []node{fields(kind, name)}
	case "configMap":
		return []node{someFields(kind, compose.Field("name", shown(item, "name")))}
	case "secret":
		return []node{someFields(kind, compose.Field("secretName", shown(item, "name")))}
	case "custom":
		return slices.Clone(item.Field("volumeSpec").Fields())
	default:
		return []node{someFields(kind)}
	}
}
