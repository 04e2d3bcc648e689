package facts

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/rolllint/rolllint/internal/model"
)

// StartupRead is a use of a ConfigMap or a Secret that a running pod does not repeat.
type StartupRead struct {
	Kind string
	// Name is where the pod names the object.
	Name *model.Value
	// Key is empty for all.
	Key model.Text
	How Reading
}

// Reading is a way in which a pod gets its config.
type Reading string

// The kubelet refreshes a mounted volume, but none of these.
const (
	AsEnvironment   Reading = "environment"
	BySubPath       Reading = "subPath"
	ByInitContainer Reading = "initContainer"
)

// StartupReads returns the config that the pods get only when they start.
func (w *Workload) StartupReads() []StartupRead {
	var reads []StartupRead
	for _, container := range slices.Concat(w.Containers(), w.InitContainers()) {
		reads = append(reads, environmentReads(container)...)
		for _, mount := range container.Get("volumeMounts").Elements() {
			if file := mount.Get("subPath").Str(); file != "" {
				reads = append(reads, volumeReads(w.volume(mount), file, BySubPath)...)
			}
		}
	}
	for _, mount := range w.handedOn() {
		reads = append(reads, volumeReads(w.volume(mount), "", ByInitContainer)...)
	}
	return slices.DeleteFunc(reads, func(read StartupRead) bool { return read.Name == nil })
}

func environmentReads(container *model.Value) []StartupRead {
	var reads []StartupRead
	for _, from := range container.Get("envFrom").Elements() {
		reads = append(reads,
			StartupRead{"ConfigMap", from.Get("configMapRef", "name"), "", AsEnvironment},
			StartupRead{"Secret", from.Get("secretRef", "name"), "", AsEnvironment})
	}
	for _, variable := range container.Get("env").Elements() {
		config, secret := variable.Get("valueFrom", "configMapKeyRef"), variable.Get("valueFrom", "secretKeyRef")
		reads = append(reads,
			StartupRead{"ConfigMap", config.Get("name"), config.Get("key").Str(), AsEnvironment},
			StartupRead{"Secret", secret.Get("name"), secret.Get("key").Str(), AsEnvironment})
	}
	return reads
}

// handedOn returns the mounts of config that only an init container has, and that its command
// names together with a volume of the running containers. It copies or renders one into the other.
func (w *Workload) handedOn() []*model.Value {
	running := slices.Clone(w.Containers())
	var finishing []*model.Value
	for _, container := range w.InitContainers() {
		if container.Get("restartPolicy") == nil {
			finishing = append(finishing, container)
		} else {
			running = append(running, container)
		}
	}
	if len(finishing) == 0 || !w.Pod.Get("containers").Complete() {
		return nil
	}
	lasting := map[model.Text]bool{}
	for _, container := range running {
		if !container.Get("volumeMounts").Complete() {
			return nil
		}
		for _, mount := range container.Get("volumeMounts").Elements() {
			lasting[mount.Get("name").Str()] = true
		}
	}
	var found []*model.Value
	for _, container := range finishing {
		named := slices.DeleteFunc(slices.Clone(container.Get("volumeMounts").Elements()), func(mount *model.Value) bool {
			return !namesFolder(container, mount.Get("mountPath").Str())
		})
		isLasting := func(mount *model.Value) bool { return lasting[mount.Get("name").Str()] }
		if slices.ContainsFunc(named, func(mount *model.Value) bool { return isLasting(mount) && w.volume(mount).Field("emptyDir") != nil }) {
			found = append(found, slices.DeleteFunc(named, isLasting)...)
		}
	}
	return found
}

func namesFolder(container *model.Value, folder model.Text) bool {
	return folder != "" && slices.ContainsFunc(slices.Concat(container.Get("command").Elements(), container.Get("args").Elements()),
		func(word *model.Value) bool { return strings.Contains(string(word.Text), path.Clean(string(folder))) })
}

// volume returns the volume of a mount, or nil.
func (w *Workload) volume(mount *model.Value) *model.Value {
	for _, volume := range w.Pod.Get("volumes").Elements() {
		if volume.Get("name").Str() == mount.Get("name").Str() {
			return volume
		}
	}
	return nil
}

// volumeReads returns what a volume shows as a file, or as a whole if file is empty.
func volumeReads(volume *model.Value, file model.Text, how Reading) []StartupRead {
	var reads []StartupRead
	for _, from := range append([]*model.Value{volume}, volume.Get("projected", "sources").Elements()...) {
		config, secret := from.Field("configMap"), from.Field("secret")
		for _, key := range keysAt(config, file) {
			reads = append(reads, StartupRead{"ConfigMap", config.Get("name"), key, how})
		}
		for _, key := range keysAt(secret, file) {
			reads = append(reads, StartupRead{"Secret", cmp.Or(secret.Field("secretName"), secret.Get("name")), key, how})
		}
	}
	return reads
}

func keysAt(source *model.Value, file model.Text) []model.Text {
	items := source.Get("items").Elements()
	if len(items) == 0 {
		return []model.Text{file}
	}
	var keys []model.Text
	for _, item := range items {
		if file == "" || path.Clean(string(item.Get("path").Str())) == path.Clean(string(file)) {
			keys = append(keys, item.Get("key").Str())
		}
	}
	return keys
}
