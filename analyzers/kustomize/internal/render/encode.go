package render

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"strings"
	"unicode"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/rolllint/rolllint/internal/model"
)

// encode returns a value as JSON, which the library also reads as YAML.
func encode(value *model.Value) string {
	var out strings.Builder
	writeValue(&out, value)
	return out.String()
}

func writeValue(out *strings.Builder, value *model.Value) {
	switch {
	case value.Type == model.Null:
		out.WriteString("null")
	case value.Type == model.Bool, value.Type == model.Number && json.Valid([]byte(value.Text)):
		out.WriteString(string(value.Text))
	case value.Type == model.Map:
		writeItems(out, value, '{', '}')
	case value.Type == model.List:
		writeItems(out, value, '[', ']')
	default:
		writeString(out, string(value.Text))
	}
}

func writeItems(out *strings.Builder, value *model.Value, opening, closing byte) {
	out.WriteByte(opening)
	for i, item := range value.Items {
		if i > 0 {
			out.WriteString(", ")
		}
		if value.Type == model.Map {
			writeString(out, item.Key)
			out.WriteString(": ")
		}
		writeValue(out, item)
	}
	out.WriteByte(closing)
}

// writeString also escapes the characters that JSON allows and YAML does not.
func writeString(out *strings.Builder, text string) {
	out.WriteByte('"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out.WriteByte('\\')
			out.WriteRune(r)
		case r <= 0xFFFF && !unicode.IsPrint(r):
			fmt.Fprintf(out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
	}
	out.WriteByte('"')
}

// decode fills one of the library's settings. Only types that hold no path may be read this way.
func (s *stage) decode(value *model.Value, setting any) {
	if value != nil && json.Unmarshal([]byte(encode(value)), setting) != nil {
		s.err = cmp.Or(s.err, fmt.Errorf("the setting at %s has the wrong type", value.At()))
	}
}

func (s *stage) finish(dir string, k *types.Kustomization) {
	content, err := json.Marshal(k)
	s.err = cmp.Or(s.err, err, s.files.WriteFile(path.Join("/", dir, "kustomization.yaml"), content))
}

func textMap(value *model.Value) map[string]string {
	texts := map[string]string{}
	for _, field := range value.Fields() {
		texts[field.Key] = string(field.Text)
	}
	return texts
}

// Fingerprint returns a text that is the same for two maps only if their fields
// are equal and written in the same places.
func Fingerprint(edits *model.Value) string {
	var out strings.Builder
	for _, field := range edits.Fields() {
		out.WriteString(field.Key + " " + field.Span.String() + " ")
		writeValue(&out, field)
	}
	return out.String()
}
