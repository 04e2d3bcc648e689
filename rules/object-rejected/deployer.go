package objectrejected

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rolllint/rolllint/internal/facts"
	"github.com/rolllint/rolllint/internal/facts/apiserver"
	"github.com/rolllint/rolllint/internal/facts/deployers"
	"github.com/rolllint/rolllint/internal/judge/subjects"
	"github.com/rolllint/rolllint/internal/model"
)

// isServerSide reports whether a step creates objects by server-side apply.
func isServerSide(step *model.Step) model.Truth {
	switch deployer := step.Deployer; {
	case step.Options.ClientSide, deployer.Tool == model.ToolTerraformHelm:
		return model.No
	case deployer.Tool == model.ToolFluxHelm, deployer.Tool == model.ToolUnknown, step.Options.Unsure && !step.Options.ServerSide:
		return model.Maybe
	case step.Options.ServerSide:
		return model.Yes
	case deployer.Tool == model.ToolHelm:
		return deployers.AtLeast(deployer.Version, "4.0.0")
	case deployer.Guessed:
		return model.Maybe
	}
	return model.No
}

func isKubectl(step *model.Step) bool {
	return !step.Deployer.Guessed && (step.Deployer.Tool == model.ToolKubectl || step.Deployer.Tool == model.ToolKustomize)
}

// isRetyped reports whether Flux passes an object through its Go type, which loses unknown
// fields. From ssa/normalize of fluxcd/pkg, at v0.77.0.
func isRetyped(object *model.Object) bool {
	return facts.BuiltInGroup(object.Group()) && !slices.Contains([]string{"Role", "ClusterRole", "CustomResourceDefinition", "APIService"}, object.Kind)
}

// losesLabels reports whether a label that is no string costs an object all its labels, and is not refused.
// Flux reads them as none before it adds its own: SetOwnerLabels in fluxcd/pkg's ssa, as of July 2026.
func losesLabels(object *model.Object, r apiserver.Refusal) bool {
	return object.Step.Deployer.Tool == model.ToolFlux && r.Reason == apiserver.WrongType && len(r.Path) == 3 && r.Path[0] == "metadata" && r.Path[1] == "labels"
}

// isStrict reports whether an object's deployer has the server refuse an unknown field, and not drop it.
func isStrict(object *model.Object, unknown apiserver.Refusal) model.Truth {
	step := object.Step
	switch {
	case isKubectl(step) && !step.Options.Unvalidated:
		return model.Yes
	case step.Deployer.Tool == model.ToolFlux && isRetyped(object):
		return model.No
	case step.Deployer.Tool == model.ToolTerraformManifest:
		// In the lab, the provider 2.38 fails the plan for one at the top, and drops one in a container.
		return model.TruthOf(!strings.Contains(unknown.Field, "[")).Or(model.Maybe)
	case step.Deployer.Tool == model.ToolTerraformKubectl, step.Deployer.Tool == model.ToolArgoCD:
		// Each validates or not by its version and its settings.
		return isServerSide(step).Or(model.Maybe)
	}
	return isServerSide(step)
}

// unappliable returns what keeps an object from being applied, though it could be created.
func (j judge) unappliable() []refusal {
	object, step := j.object, j.object.Step
	applies := isKubectl(step) && step.Action == model.ActionApply && !step.Options.Puts
	if prefix := object.Body.Get("metadata", "generateName"); applies && prefix != nil && object.Body.Get("metadata", "name") == nil && prefix.Type != model.Opaque {
		return []refusal{{Reason: generatedName, Refused: model.Yes, At: prefix.At()}}
	}
	if step.Deployer.Tool == model.ToolArgoCD {
		options := string(object.Annotation("argocd.argoproj.io/sync-options").Str())
		applies = !step.Options.Replaces && !step.Options.Puts &&
			!strings.Contains(options, "Replace=true") && !strings.Contains(options, "ServerSideApply=true")
	}
	if !applies && step.Deployer.Tool != model.ToolTerraformKubectl || step.Options.ServerSide || step.Options.Unsure {
		return nil
	}
	size := j.server.TooLargeToRecord(object)
	if size == 0 {
		return nil
	}
	return []refusal{{
		Reason: tooLarge, Refused: model.Yes, At: subjects.Headline(object), Name: fmt.Sprintf("%d KiB", size>>10),
		Text: fmt.Sprintf("metadata.annotations: Too long: may not be more than %d bytes", apiserver.AnnotationLimit),
	}}
}

// repeatedKeys returns the keys whose earlier value is lost.
func (j judge) repeatedKeys() []refusal {
	var found []refusal
	// Two objects with no "---" between them repeat every key.
	for _, key := range []string{"kind", "metadata"} {
		if field := j.object.Body.Field(key); field != nil && field.Overrides {
			return []refusal{{Reason: repeatedKey, Refused: model.No, Name: key, Path: []string{key}, At: field.KeySpan}}
		}
	}
	// A template overrides one of its helper's labels by writing it again.
	isOwnLabel := func(v *model.Value) bool {
		return deployers.Of(j.object.Step).Helm && slices.Contains(j.object.Body.Get("metadata", "labels").Fields(), v)
	}
	j.object.Body.Any(func(v *model.Value) bool {
		if v.Overrides && !v.KeySpan.IsZero() && !isOwnLabel(v) {
			found = append(found, refusal{Reason: repeatedKey, Refused: model.No, Name: v.Key, At: v.KeySpan})
			if len(v.Items) == 0 || v.Type == model.List && len(v.Items[0].Items) == 0 {
				found[len(found)-1].Doubts = []doubt{{Text: "the later value is the one in use, and may be meant", UnlessNew: true}}
			}
		}
		return false
	})
	return found
}

// repeatedEntries returns the entries of a pod's lists that have one key. Validation
// lets them pass, and server-side apply does not.
func (j judge) repeatedEntries() []refusal {
	w := j.unit.Workload(j.object)
	if w == nil || j.object.Group() != "apps" && j.object.Group() != "batch" && j.object.Kind != "Pod" {
		return nil
	}
	serverSide := isServerSide(j.object.Step)
	var found []refusal
	check := func(list *model.Value, path []string, keyOf func(*model.Value) string) {
		for _, pair := range repeats(list, keyOf) {
			earlier, later := list.Items[pair[0]], list.Items[pair[1]]
			// Without server-side apply the last variable wins, which is harmless if it is the same or extends the first.
			loses := list.Key == "env" && !earlier.Same(later) && !strings.Contains(string(later.Get("value").Str()), "$("+keyOf(later)+")")
			if serverSide == model.Yes || loses || serverSide == model.Maybe && list.Key == "env" && deployers.Of(j.object.Step).Helm {
				found = append(found, refusal{
					Reason: repeatedEntry, Refused: serverSide, Name: keyOf(later), Text: list.Key,
					Path: slices.Concat(w.PodPath, path, []string{list.Key, strconv.Itoa(pair[1])}), At: later.At().FirstLine(), Other: earlier.At(),
				})
				// Whoever installs a published chart may have Helm 4.
				if serverSide == model.No || serverSide == model.Maybe && (j.unit.Presumed || j.unit.IsEnvironment) {
					found[len(found)-1].Doubts = []doubt{{Text: "the later entry may be meant, and nothing in view applies it server-side", UnlessNew: true}}
				}
			}
		}
	}
	check(w.Pod.Get("imagePullSecrets"), nil, byField("name"))
	check(w.Pod.Get("hostAliases"), nil, byField("ip"))
	for _, group := range []string{"initContainers", "containers"} {
		for i, container := range w.Pod.Get(group).Elements() {
			path := []string{group, strconv.Itoa(i)}
			check(container.Get("env"), path, byField("name"))
			check(container.Get("ports"), path, portKey)
		}
	}
	return found
}

func byField(key string) func(*model.Value) string {
	return func(entry *model.Value) string { return entry.Get(key).AsString().Value }
}

func portKey(port *model.Value) string {
	number, protocol := port.Get("containerPort").AsString(), port.Get("protocol").AsString().Default("TCP")
	if !number.Known() || !protocol.Known() {
		return ""
	}
	return number.Value + "/" + cmp.Or(protocol.Value, "TCP")
}

// repeats returns the indexes of the entries with one key, in pairs.
func repeats(list *model.Value, keyOf func(*model.Value) string) [][2]int {
	if len(list.Elements()) < 2 {
		return nil
	}
	var pairs [][2]int
	seen := make(map[string]int, len(list.Items))
	for i, entry := range list.Items {
		key := keyOf(entry)
		if earlier, found := seen[key]; found && key != "" {
			pairs = append(pairs, [2]int{earlier, i})
		}
		seen[key] = i
	}
	return pairs
}
