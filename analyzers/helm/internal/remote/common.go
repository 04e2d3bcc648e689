package remote

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rolllint/rolllint/analyzers/internal/compose"
	"github.com/rolllint/rolllint/internal/model"
)

// guessObjects reads the spellings that "helm create" and the large chart
// collections have made common. The top level and each map in it may describe a
// workload.
func guessObjects(chart Chart) []*model.Object {
	values := untemplated(chart.Values, chart.Release)
	name := cmp.Or(shown(values, "fullnameOverride").Str(), chart.Release)
	top := component{name: name, values: values, chart: chart}
	// A map with the chart's own name and no image holds settings of the top level.
	if own := shown(values, string(chart.Name)); shown(own, "image") == nil {
		top.own = own
	}
	objects := top.objects()
	for _, field := range values.Fields() {
		// "deployment: {strategy: ...}" and the like are settings of the top level.
		if field != top.own && !slices.Contains(settingGroups, field.Key) && field.Key != "global" && !isAuxiliary(field.Key) {
			part := component{name: name + "-" + model.Text(field.Key), values: field, chart: chart, nested: true}
			objects = append(objects, part.objects()...)
		}
	}
	return objects
}

var settingGroups = []string{"deployment", "statefulset", "statefulSet", "daemonset", "daemonSet"}

// isAuxiliary picks the maps that describe a Job, a hook or an extra container,
// whose image is not that of a workload of its own.
func isAuxiliary(key string) bool {
	return slices.ContainsFunc([]string{"job", "hook", "init", "sidecar", "test", "migrat", "backup", "volumepermissions"}, func(word string) bool {
		return strings.Contains(strings.ToLower(key), word)
	})
}

type component struct {
	name model.Text
	// own is the map that is named after the chart.
	values, own node
	chart       Chart
	nested      bool
}

// setting returns the first of the keys that is written in the component or in
// one of its groups of settings.
func (c component) setting(keys ...string) node {
	return cmp.Or(shown(c.values, keys...), shown(shown(c.values, settingGroups...), keys...), shown(c.own, keys...))
}

func (c component) objects() []*model.Object {
	reference, replicas := image(c.setting("image")), c.setting("replicaCount", "replicas")
	strategy, probes := c.strategy(), c.probes()
	if enabled(c.values, true) == model.No || replicas == nil && strategy == nil && len(probes) == 0 && (reference == nil || c.nested && c.setting("resources", "persistence") == nil) {
		return nil
	}
	if autoscaled := enabled(c.setting("autoscaling", "hpa"), false); autoscaled != model.No {
		replicas = nil
	}
	kind, sure := c.kind(strategy)
	strategyKey := "updateStrategy"
	if kind == "Deployment" {
		strategyKey = "strategy"
	}
	claim, volumes := c.storage(kind)
	container := someFields("", append(probes, text("name", c.name), reference, opened("resources", c.setting("resources")))...)
	pod := someFields("spec", list("containers", container), volumes,
		compose.Field("nodeSelector", c.setting("nodeSelector")), compose.Field("tolerations", c.setting("tolerations")),
		compose.Field("affinity", c.setting("affinity")), compose.Field("hostNetwork", c.setting("hostNetwork")))
	spec := someFields("spec", compose.Field("replicas", replicas), strategyOf(strategyKey, strategy),
		compose.Field("progressDeadlineSeconds", c.setting("progressDeadlineSeconds")),
		compose.Field("minReadySeconds", c.setting("minReadySeconds")), someFields("template", pod))

	span := c.values.At().Or(c.chart.Span)
	workload := object("apps/v1", kind, span, someFields("metadata", text("name", c.name)), spec)
	workload.Doubtful = !sure && strategy != nil || enabled(c.values, true) == model.Maybe
	if claim == nil {
		return []*model.Object{workload}
	}
	return []*model.Object{claim, workload}
}

// strategy passes over the other things that charts call a strategy.
func (c component) strategy() node {
	for _, key := range []string{"strategy", "deploymentStrategy", "updateStrategy", "strategyType"} {
		strategy := c.setting(key)
		named := cmp.Or(shown(strategy, "type"), strategy).Str()
		if !named.Known() || slices.Contains([]model.Text{"RollingUpdate", "Recreate", "OnDelete"}, named) || shown(strategy, "rollingUpdate") != nil {
			return strategy
		}
	}
	return nil
}

// kind is a Deployment unless the values say otherwise. sure is false when
// nothing shows it, as "updateStrategy" serves all three kinds.
func (c component) kind(strategy node) (kind string, sure bool) {
	named := strings.ToLower(string(c.setting("kind", "controllerType", "workloadType", "mode", "type").Str()))
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet"} {
		group := shown(c.values, strings.ToLower(kind), strings.ToLower(kind[:1])+kind[1:])
		if named == strings.ToLower(kind) || enabled(group, false) == model.Yes || shown(c.values, "use"+kind).AsBool().Is(true) {
			return kind, true
		}
	}
	rolling := cmp.Or(shown(strategy, "type"), strategy).Str()
	if rolling == "OnDelete" {
		return "StatefulSet", false
	}
	return "Deployment", rolling == "Recreate" || strategy != nil && strategy.Key != "updateStrategy"
}

// strategyOf accepts the whole block, or its type alone.
func strategyOf(key string, strategy node) node {
	if strategy == nil || strategy.Type == model.Map {
		return opened(key, strategy)
	}
	return at(someFields(key, strategy.Named("type")), strategy)
}

func (c component) probes() []node {
	var probes []node
	for _, name := range []string{"liveness", "readiness", "startup"} {
		key := name + "Probe"
		custom := "custom" + strings.ToUpper(key[:1]) + key[1:]
		probe := cmp.Or(c.setting(custom, key), shown(c.setting("probes"), name, key))
		switch enabled(probe, true) {
		case model.No:
			probes = append(probes, &model.Value{Type: model.Null, Key: key})
		case model.Yes:
			// Version 1 of app-template and its forebears keep the schedule in a spec.
			if schedule := cmp.Or(shown(probe, "spec"), probe); len(schedule.Fields()) > 0 {
				probes = append(probes, opened(key, schedule))
			}
		}
	}
	return probes
}

// opened returns a map that the chart's defaults may add to, at every level.
func opened(key string, value node) node {
	if value == nil {
		return nil
	}
	open := value.Named(key)
	if open.Type == model.Map {
		open.Open, open.Items = true, nil
		for _, field := range value.Items {
			if field.Key != "enabled" {
				open.Items = append(open.Items, opened(field.Key, field))
			}
		}
	}
	return open
}

// storage returns the claim that the chart makes, if any, and the pod's volumes.
func (c component) storage(kind string) (*model.Object, node) {
	persistence := c.setting("persistence", "persistentVolume")
	existing := shown(persistence, "existingClaim")
	if kind != "Deployment" || enabled(persistence, existing.Str() != "") != model.Yes {
		return nil, nil
	}
	var claim *model.Object
	claimName := text("claimName", c.name)
	if existing.Str() != "" {
		claimName = existing.Named("claimName")
	} else {
		modes := compose.Field("accessModes", shown(persistence, "accessModes"))
		if mode := shown(persistence, "accessMode"); mode != nil {
			modes = at(list("accessModes", mode.Named("")), mode)
		}
		claim = object("v1", "PersistentVolumeClaim", persistence.At(), someFields("metadata", text("name", c.name)),
			someFields("spec", modes, compose.Field("storageClassName", shown(persistence, "storageClassName", "storageClass"))))
	}
	volumes := list("volumes", at(fields("", text("name", "data"), fields("persistentVolumeClaim", claimName)), persistence))
	volumes.Open = true
	return claim, volumes
}
