package brokenreference

import (
	"slices"
	"strings"

	"github.com/rolllint/rolllint/internal/facts"
	"github.com/rolllint/rolllint/internal/facts/apiserver"
	"github.com/rolllint/rolllint/internal/facts/fields"
	"github.com/rolllint/rolllint/internal/facts/near"
	"github.com/rolllint/rolllint/internal/facts/refs"
	"github.com/rolllint/rolllint/internal/lib/lists"
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/source"
)

// missingKey is a key that pods read, and that its ConfigMap or Secret lacks.
type missingKey struct {
	Users  []user    `json:"users"`
	Target model.Ref `json:"target"`
	Key    string    `json:"key"`
	// Mounted says that it is the subPath of a mount, which the kubelet does not check.
	Mounted bool `json:"mounted"`
	// Holder is the target, or the object from which it is made.
	Holder *model.Object `json:"holder"`
	// Has are the first of the keys that it has, and Count how many there are.
	Has   []string `json:"has"`
	Count int      `json:"count"`
	// Meant is the only key that is near Key.
	Meant string `json:"meant"`
	// Edited is where the change took the key away.
	Edited source.Span `json:"edited"`
}

const mostKeysShown = 6

func missingKeys(u *facts.Unit) []*missingKey {
	type need struct {
		place
		key     model.Text
		mounted bool
	}
	var found []*missingKey
	judged := map[need]*missingKey{}
	for _, r := range referencesOf(u) {
		for _, key := range r.keys {
			n := need{place{r.Ref, r.step.Cluster}, key.Text, key.Key == "subPath"}
			if judged[n] == nil {
				if judged[n] = lacking(u, r, key.Text); judged[n] == nil {
					continue
				}
				judged[n].Mounted, found = n.mounted, append(found, judged[n])
			}
			reader := userOf(u, r)
			reader.At, reader.Path = key.At(), key.Path
			judged[n].Users = withUser(judged[n].Users, reader)
		}
	}
	return found
}

func lacking(u *facts.Unit, r reference, key model.Text) *missingKey {
	name := string(key)
	if name == "" || !key.Known() || strings.ContainsAny(name, "{$/") {
		return nil
	}
	data := dataOf(u, r)
	if data == nil || data.keys[name] || data.asksUserFor(name) || data.mayBeFilled() && refs.Mentions(u, r.Ref)&refs.Handled != 0 {
		return nil
	}
	return &missingKey{
		Target: model.Ref{Kind: r.Kind, Name: model.Text(near.Unhashed(string(r.Name)))}, Key: name, Holder: data.holder,
		Has: data.names[:min(len(data.names), mostKeysShown)], Count: len(data.names),
		Meant: only(data.near(name)), Edited: removalOf(u, r, name, data),
	}
}

// data is all the keys that a ConfigMap or a Secret may have.
type data struct {
	holder *model.Object
	keys   map[string]bool
	names  []string
	index  *near.Names
}

func (d *data) add(key string) {
	if !d.keys[key] {
		d.keys[key], d.names = true, append(d.names, key)
	}
}

func (d *data) near(key string) []string {
	if d.index == nil {
		// No reference should copy a key that the server refuses.
		d.index = near.Index(lists.Filter(d.names, func(name string) bool { return !strings.ContainsAny(name, `"' ,:;=`) }))
	}
	return d.index.Near(key)
}

// mayBeFilled is false for what an operator writes whole, as it would undo any other writer.
func (d *data) mayBeFilled() bool { return d.holder.Group() == "" }

// asksUserFor reports whether a chart that nothing installs writes a key once it is given a value.
func (d *data) asksUserFor(key string) bool {
	if !apiserver.Published(d.holder) || d.holder.Span.IsZero() {
		return false
	}
	for line := range strings.Lines(d.holder.Span.File.Text) {
		if value, found := strings.CutPrefix(strings.TrimSpace(line), key+":"); found && strings.Contains(value, ".Values.") {
			return true
		}
	}
	return false
}

type place struct {
	ref     model.Ref
	cluster model.Text
}

var dataByPlace = facts.PerUnit(func(*facts.Unit) map[place]*data { return map[place]*data{} })

// dataOf returns nil if the target is not in view, or may have keys that are not.
func dataOf(u *facts.Unit, r reference) *data {
	key := place{r.Ref, r.step.Cluster}
	d, known := dataByPlace(u)[key]
	if !known {
		d = readData(u, r)
		dataByPlace(u)[key] = d
	}
	return d
}

func readData(u *facts.Unit, r reference) *data {
	d := &data{keys: map[string]bool{}}
	for _, object := range u.Find(r.step, r.Ref) {
		if object.Inferred || object.Adopts || slices.ContainsFunc(object.Unmanaged, isData) {
			return nil
		}
		d.holder = object
		for _, part := range dataParts {
			if !object.Body.Get(part).Complete() {
				return nil
			}
			for _, field := range object.Body.Get(part).Fields() {
				d.add(field.Key)
			}
		}
	}
	for _, made := range u.Made(r.step, r.Ref) {
		if !made.Closed {
			return nil
		}
		if !made.Adds {
			d.holder = made.By
		}
		for _, key := range made.Keys {
			d.add(key)
		}
	}
	computed := func(key string) bool { return !model.Text(key).Known() || strings.ContainsAny(key, "${") }
	if d.holder == nil || slices.ContainsFunc(d.names, computed) || u.Project.Config.Provides(r.Kind, r.Namespace, r.Name) {
		return nil
	}
	return d
}

var dataParts = []string{"data", "stringData", "binaryData"}

func isData(path string) bool {
	first, _, _ := strings.Cut(path, ".")
	return first == "*" || slices.Contains(dataParts, first)
}

// removalOf returns the line at which the change took a key away, if it did.
func removalOf(u *facts.Unit, r reference, key string, now *data) source.Span {
	past := refs.PastOf(u)
	if past == nil {
		return source.Span{}
	}
	before := past.Earlier(now.holder)
	if was := dataOf(past.Unit, r); was != nil {
		before = was.holder
	}
	if before == nil {
		return source.Span{}
	}
	for _, pattern := range []string{"*.*", "spec.*.*", "spec.data.*.secretKey", "spec.target.template.data.*"} {
		for _, field := range fields.Root(before).Select(pattern) {
			if field.Path[0] != "metadata" && (field.Key == key || field.Key == "secretKey" && field.Text == model.Text(key)) {
				return past.Blame(now.holder, field.Value, nil)
			}
		}
	}
	return source.Span{}
}
