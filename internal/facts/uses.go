package facts

import (
	"slices"

	"github.com/rolllint/rolllint/internal/model"
)

// Use is an object without which a pod cannot start.
type Use struct {
	Kind string
	// Name is the field that names it.
	Name *model.Value
}

// Uses returns what the workload's pods need. Optional references are left out.
func (w *Workload) Uses() []Use {
	var uses []Use
	add := func(kind string, reference *model.Value, nameField string) {
		name := reference.Get(nameField)
		if name.Str() != "" && name.Str().Identified() && reference.Get("optional").AsBool().Default(false).Is(false) {
			uses = append(uses, Use{Kind: kind, Name: name})
		}
	}
	add("ServiceAccount", w.Pod, "serviceAccountName")
	for _, volume := range w.Pod.Get("volumes").Elements() {
		add("PersistentVolumeClaim", volume.Get("persistentVolumeClaim"), "claimName")
		if !w.mounts(volume.Get("name").Str()) {
			continue // The kubelet does not set up a volume that nothing mounts.
		}
		add("ConfigMap", volume.Get("configMap"), "name")
		add("Secret", volume.Get("secret"), "secretName")
		for _, projection := range volume.Get("projected", "sources").Elements() {
			add("ConfigMap", projection.Get("configMap"), "name")
			add("Secret", projection.Get("secret"), "name")
		}
	}
	for _, container := range slices.Concat(w.InitContainers(), w.Containers()) {
		for _, from := range container.Get("envFrom").Elements() {
			add("ConfigMap", from.Get("configMapRef"), "name")
			add("Secret", from.Get("secretRef"), "name")
		}
		for _, variable := range container.Get("env").Elements() {
			add("ConfigMap", variable.Get("valueFrom", "configMapKeyRef"), "name")
			add("Secret", variable.Get("valueFrom", "secretKeyRef"), "name")
		}
	}
	return uses
}

func (w *Workload) mounts(volume model.Text) bool {
	for _, container := range slices.Concat(w.InitContainers(), w.Containers()) {
		for _, mount := range container.Get("volumeMounts").Elements() {
			if mount.Get("name").Str() == volume {
				return true
			}
		}
	}
	return false
}
