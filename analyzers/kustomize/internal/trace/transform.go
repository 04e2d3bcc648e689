package trace

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rolllint/rolllint/internal/model"
)

// transformOrigin returns the field of a kustomization that gives a scalar its value.
func (t tracer) transformOrigin(value, kustomization *model.Value) *model.Value {
	var origins []*model.Value
	switch value.Key {
	case "image":
		return imageOrigin(string(value.Text), kustomization.Get("images"))
	case "namespace":
		origins = append(origins, kustomization.Get("namespace"))
	case "replicas":
		for _, entry := range kustomization.Get("replicas").Elements() {
			if slices.Contains(t.names, entry.Get("name").Str()) {
				origins = append(origins, entry.Get("count"))
			}
		}
	}
	origins = append(origins, kustomization.Get("commonLabels").Field(value.Key), kustomization.Get("commonAnnotations").Field(value.Key))
	for _, entry := range kustomization.Get("labels").Elements() {
		origins = append(origins, entry.Get("pairs").Field(value.Key))
	}
	for _, origin := range origins {
		if origin != nil && origin.Text == value.Text {
			return origin
		}
	}
	return nil
}

func imageOrigin(image string, images *model.Value) *model.Value {
	for _, entry := range slices.Backward(images.Elements()) {
		newName, tag, digest := entry.Get("newName"), entry.Get("newTag"), entry.Get("digest")
		version, named := strings.CutPrefix(image, string(cmp.Or(newName, entry.Get("name")).Str()))
		if named && (version == "" || version[0] == ':' || version[0] == '@') && strings.HasSuffix(version, string(cmp.Or(digest, tag).Str())) {
			return cmp.Or(tag, digest, newName)
		}
	}
	return nil
}
