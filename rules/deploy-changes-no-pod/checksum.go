// Package deploychangesnopod finds the deploys that leave the pod template as it was.
package deploychangesnopod

import (
	"strings"

	"github.com/rolllint/rolllint/internal/facts"
	"github.com/rolllint/rolllint/internal/judge/subjects"
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/source"
)

// Subjects are the rule's input.
var Subjects = []subjects.Subject{
	subjects.Released("stray_checksum", strayChecksums),
	subjects.Released("same_tag", sameTags),
	subjects.Define("stale_copy", staleCopies),
}

// strayChecksum is a config checksum on a workload that is not on its pod template.
type strayChecksum struct {
	Object *model.Object `json:"object"`
	Key    string        `json:"key"`
	At     source.Span   `json:"at"`
}

func strayChecksums(u *facts.Unit) []strayChecksum {
	var found []strayChecksum
	for _, w := range u.Workloads {
		if annotation := checksumOf(w); annotation != nil {
			found = append(found, strayChecksum{Object: w.Object, Key: annotation.Key, At: annotation.At().Or(w.Span).FirstLine()})
		}
	}
	return found
}

// checksumOf returns an annotation that is meant to restart a workload's pods
// but is not on their template, or nil.
func checksumOf(w *facts.Workload) *model.Value {
	if !model.KindOf(w.Kind).Rolls || w.Template == nil {
		return nil
	}
	onPods := w.Template.Get("metadata", "annotations")
	for _, annotation := range w.Body.Get("metadata", "annotations").Fields() {
		if !isChecksum(annotation.Key) || isNoHash(annotation.Text) {
			continue
		}
		copied := w.Template.Any(func(value *model.Value) bool {
			return value.Key == annotation.Key || value.Text == annotation.Text && annotation.Text != ""
		})
		if !copied && onPods.Complete() && !w.HasReloader() && !w.HasNonce() {
			return annotation
		}
	}
	return nil
}

func isChecksum(key string) bool {
	return facts.Mentions(key, "checksum", "config-hash", "confighash", "configmap-hash", "secret-hash", "config-sha")
}

// isNoHash picks a word that is written by hand, and does not follow the config.
func isNoHash(value model.Text) bool {
	return value != "" && value.Known() && !strings.ContainsAny(string(value), "0123456789")
}
