package flux

import (
	"cmp"
	"slices"

	"github.com/rolllint/rolllint/internal/model"
)

type key struct {
	kind            string
	namespace, name model.Text
}

func keyOf(object *model.Object) key {
	return key{kind: object.Kind, namespace: object.Namespace, name: object.Name}
}

// referenceFrom returns what a reference names, which is in its holder's
// namespace unless it says otherwise.
func referenceFrom(holder *model.Object, kind string, ref *model.Value) key {
	return key{kind: kind, namespace: cmp.Or(ref.Get("namespace").Str(), holder.Namespace), name: ref.Get("name").Str()}
}

// index holds objects by kind and name.
type index map[key][]*model.Object

func (i index) add(objects []*model.Object) {
	for _, object := range objects {
		name := key{kind: object.Kind, name: object.Name}
		i[name] = append(i[name], object)
	}
}

// find returns the last object that was added under a key. A namespace that is
// left out or unknown, on either side, matches when no other does.
func (i index) find(wanted key) *model.Object {
	var possible *model.Object
	for _, object := range slices.Backward(i[key{kind: wanted.kind, name: wanted.name}]) {
		if object.Namespace == wanted.namespace {
			return object
		}
		if possible == nil && (object.Namespace == "" || wanted.namespace == "" || object.Namespace.Equal(wanted.namespace) != model.No) {
			possible = object
		}
	}
	return possible
}
