package apiserver

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/source"
)

// place is where an error of the server's leads in a body.
type place struct {
	// chain holds the body, and then the value at each step of path.
	chain []*model.Value
	path  []string
	// missing is the rest of the server's path, which is not written.
	missing string
	// onKey: the fault is in the last key, and not in its value.
	onKey bool
}

func (p place) value() *model.Value { return p.chain[len(p.chain)-1] }

func (p place) into(step string, value *model.Value) place {
	return place{chain: append(slices.Clip(p.chain), value), path: append(slices.Clip(p.path), step)}
}

// span is that of a scalar, and the first line of a map or a list.
func (p place) span() source.Span {
	for _, value := range slices.Backward(p.chain) {
		switch at := value.At(); {
		case p.onKey && !value.KeySpan.IsZero():
			return value.KeySpan
		case !at.IsZero() && len(value.Items) > 0:
			return at.FirstLine()
		case !at.IsZero():
			return at
		}
	}
	return source.Span{}
}

// locate follows an error's path. The server names a map for a fault in one of its
// entries, and some paths are those of its internal types, so the bad value helps.
func locate(body *model.Value, err *field.Error) place {
	path := err.Field
	if quoted, _, found := strings.Cut(strings.TrimPrefix(err.Detail, `"`), `" must`); found && (path == "" || path == "<nil>") {
		path = quoted
	}
	at := follow(body, path)
	text, _ := err.BadValue.(string)
	if text == "" || len(at.value().Items) == 0 && at.missing == "" {
		return at
	}
	name := follow(body, "metadata.name")
	if entry, found := at.search(text, err.Detail); found {
		return entry
	} else if name.value().Text == model.Text(text) {
		return name
	}
	return at
}

func follow(body *model.Value, path string) place {
	at := place{chain: []*model.Value{body}}
	for path = strings.TrimPrefix(path, "<nil>"); path != ""; {
		path = strings.TrimPrefix(path, ".")
		next, rest, found := at.step(path)
		if !found {
			// The server leaves these steps out of some paths.
			for _, skipped := range []string{"metadata", "spec"} {
				if inner := at.value().Field(skipped); inner != nil && !found {
					next, rest, found = at.into(skipped, inner).step(path)
				}
			}
		}
		if strings.HasPrefix(path, "data") && !found && len(at.path) == 0 {
			next, rest, found = at.step("stringData" + path[len("data"):])
		}
		if !found {
			at.missing = path
			break
		}
		at, path = next, rest
	}
	return at
}

// step takes the first key or index of a path. A key may hold dots.
func (p place) step(path string) (next place, rest string, found bool) {
	v := p.value()
	if inner, isIndex := strings.CutPrefix(path, "["); isIndex {
		key, rest, _ := strings.Cut(inner, "]")
		item := v.Field(key)
		if i, err := strconv.Atoi(key); err == nil && 0 <= i && i < len(v.Elements()) {
			item = v.Items[i]
		}
		return p.into(key, item), rest, item != nil
	}
	var longest *model.Value
	for _, item := range v.Fields() {
		size := len(item.Key)
		if size > 0 && size <= len(path) && strings.EqualFold(path[:size], item.Key) && (size == len(path) || path[size] == '.' || path[size] == '[') &&
			(longest == nil || size > len(longest.Key) || path[:size] == item.Key && size == len(longest.Key)) {
			longest = item
		}
	}
	if longest == nil {
		return p, path, false
	}
	return p.into(longest.Key, longest), path[len(longest.Key):], true
}

// search finds the item that an error is about: by its text, its key, or a key that the detail names.
func (p place) search(text, detail string) (place, bool) {
	for i, item := range p.value().Items {
		inner := p.into(item.Key, item)
		if p.value().Type == model.List {
			inner = p.into(strconv.Itoa(i), item)
		}
		switch {
		case strings.Contains(detail, " "+item.Key+" limit"):
			return inner, true
		case strings.Contains(detail, " limit of "):
		case item.Key == text && p.missing == "":
			inner.onKey = true
			return inner, true
		case string(item.Text) == text:
			return inner, true
		}
	}
	return p, false
}

// touches reports whether the place is in one of some values, or holds one.
func (p place) touches(values map[*model.Value]bool) bool {
	among := func(v *model.Value) bool { return values[v] }
	return slices.ContainsFunc(p.chain, among) || p.missing == "" && slices.ContainsFunc(p.value().Items, among)
}

// badText returns the text that has a wrong format, if that is what an error is about.
func (p place) badText(err *field.Error) string {
	if text, isText := err.BadValue.(string); isText && err.Type == field.ErrorTypeInvalid && (p.onKey || string(p.value().Text) == text) {
		return text
	}
	return ""
}

// condition finds the words with which an error says that it depends on another field.
var condition = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("`|\\b(when|if|unless|only|without|for type|with)\\b")
})

// dependsOnUnknown reports whether what is unknown may have caused an error, or may cure it.
func (p place) dependsOnUnknown(err *field.Error) bool {
	v := p.value()
	switch {
	case p.onKey:
		return !model.Text(v.Key).Known()
	case !v.Complete() || !v.Text.Known() || strings.Contains(err.Error(), wordMark):
		return true
	case err.Origin == fromSchema:
		return p.missing == "" && v.Any(isUnknown)
	case err.Origin == fromRule:
		// A rule sees all of its map, and may blame one field.
		return v.Any(isUnknown) || len(v.Items) == 0 && p.chain[max(len(p.chain)-2, 0)].Any(isUnknown)
	case (err.Type == field.ErrorTypeRequired || strings.HasPrefix(err.Detail, "empty ")) && p.missing == "" && mayHold(v, err.Detail):
		// The server names a map for what is missing further down.
		return true
	case err.Type == field.ErrorTypeNotFound:
		return p.mayBeDeclared()
	case err.Type == field.ErrorTypeDuplicate:
		return v.Any(isUnknown)
	case p.missing != "" && slices.ContainsFunc(v.Items, func(item *model.Value) bool { return !model.Text(item.Key).Known() }):
		return true
	}
	return p.conditionIsUnknown(err)
}

// mayHold reports whether what an error asks for may be in an unknown part of a value.
func mayHold(v *model.Value, detail string) bool {
	return v.Any(func(part *model.Value) bool {
		return part.Open || part.Type == model.Opaque && part.Key != "name" && slices.Contains(strings.Fields(detail), part.Key)
	})
}

// conditionIsUnknown looks for the other field that an error depends on, in the maps around it.
func (p place) conditionIsUnknown(err *field.Error) bool {
	detail := strings.ToLower(err.Detail)
	if err.Field == "spec.ports" {
		detail += " unless type or clusterip"
	}
	if strings.Contains(detail, "regex used") || p.missing == "" && err.Type != field.ErrorTypeForbidden && !condition().MatchString(detail) {
		return false
	}
	return slices.ContainsFunc(p.chain, func(around *model.Value) bool {
		return around.Type == model.Map && around.Open || slices.ContainsFunc(around.Fields(), func(other *model.Value) bool {
			return isUnknown(other) && (other.Key == "type" || other.Key != "name" && strings.Contains(detail, strings.ToLower(other.Key)))
		})
	})
}

// mayBeDeclared reports whether a pod has, or may have, the volume or claim that a
// container names. The server also fails to find a volume that is itself invalid.
func (p place) mayBeDeclared() bool {
	declares := func(list *model.Value, namePath ...string) bool {
		return !list.Complete() || list != nil && list.Type != model.List || slices.ContainsFunc(list.Elements(), func(item *model.Value) bool {
			return item.Get(namePath...).Str().Equal(p.value().Text) != model.No
		})
	}
	key := "volumes"
	if slices.Contains(p.path, "claims") {
		key = "resourceClaims"
	} else if body := p.chain[0]; body.Get("kind").Str() == "StatefulSet" && declares(body.Get("spec", "volumeClaimTemplates"), "metadata", "name") {
		return true
	}
	return slices.ContainsFunc(p.chain, func(around *model.Value) bool {
		return around.Field("containers") != nil && declares(around.Get(key), "name")
	})
}
