package value

import (
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/rolllint/rolllint/internal/model"
)

// maxIdentity keeps identities readable, and keeps those that are made from
// others from growing without bound.
const maxIdentity = 160

// Derived returns the unknown result of an operation. Its identity is spelled
// from the operands' values and not from their names, so one operation on the
// same values is the same hole wherever it is written. format has a %s for each operand.
func Derived(format string, operands ...*Value) *Value {
	spelled := make([]any, len(operands))
	for i, operand := range operands {
		text, identified := operand.spelling()
		if !identified {
			return Hole("")
		}
		spelled[i] = text
	}
	return Hole(shorten(fmt.Sprintf(format, spelled...)))
}

// Call returns the unknown result of a function.
func Call(name string, args ...*Value) *Value {
	return Derived(name+"("+strings.TrimSuffix(strings.Repeat("%s, ", len(args)), ", ")+")", args...)
}

func part(whole *Value, key model.Text) *Value {
	if hclsyntax.ValidIdentifier(string(key)) {
		return Derived("%s."+string(key), whole)
	}
	if index, err := strconv.Atoi(string(key)); err == nil {
		return Derived("%s[%s]", whole, OfInt(index))
	}
	return Derived("%s[%s]", whole, OfText(key))
}

func shorten(identity string) string {
	if len(identity) <= maxIdentity {
		return identity
	}
	sum := sha256.Sum256([]byte(identity))
	return fmt.Sprintf("%s…%x", strings.ToValidUTF8(identity[:maxIdentity/3], ""), sum[:6])
}

// spelling returns text that two values share only if they are equal.
func (v *Value) spelling() (text string, identified bool) {
	var out strings.Builder
	identified = v.spell(&out)
	return out.String(), identified
}

func (v *Value) spell(out *strings.Builder) bool {
	identified := v.Text.Identified()
	switch {
	case !v.Complete():
		shown := v.Text.String()
		out.WriteString(shown[len("${") : len(shown)-len("}")])
	case v.Kind == Null:
		out.WriteString("null")
	case v.Kind == String:
		out.WriteString(strconv.Quote(v.Text.String()))
	case v.IsScalar():
		out.WriteString(string(v.Text))
	case v.Kind == Map:
		out.WriteByte('{')
		for i, field := range v.Fields {
			separate(out, i)
			out.WriteString(strconv.Quote(model.Text(field.Key).String()) + " = ")
			identified = field.Value.spell(out) && identified
		}
		out.WriteByte('}')
	default:
		out.WriteByte('[')
		for i, element := range v.Elements {
			separate(out, i)
			identified = element.spell(out) && identified
		}
		out.WriteByte(']')
	}
	return identified
}

func separate(out *strings.Builder, index int) {
	if index > 0 {
		out.WriteString(", ")
	}
}

// Equal reports whether two values are the same.
func Equal(a, b *Value) model.Truth {
	switch {
	case !a.IsUnknown() && !b.IsUnknown() && a.Kind != b.Kind:
		return model.No
	case a.IsScalar() && b.IsScalar():
		return a.Text.Equal(b.Text)
	}
	left, identified := a.spelling()
	if right, _ := b.spelling(); identified && left == right {
		return model.Yes
	}
	if a.Known() && b.Known() {
		return model.No
	}
	return model.Maybe
}

// Distinct returns the elements without those that are known to repeat.
func Distinct(elements []*Value) []*Value {
	seen := make(map[string]bool, len(elements))
	distinct := make([]*Value, 0, len(elements))
	for _, element := range elements {
		if text, identified := element.spelling(); !identified || !seen[text] {
			seen[text] = true
			distinct = append(distinct, element)
		}
	}
	return distinct
}
