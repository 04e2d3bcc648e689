package value

import (
	"testing"

	"github.com/rolllint/rolllint/internal/model"
)

// TestIdentities checks, for each pair of values that are easily confused, that
// they are equal and give one hole only when they are the same value.
func TestIdentities(t *testing.T) {
	a, list := Hole("a"), func(elements ...*Value) *Value { return OfList(elements) }
	values := []*Value{
		a, Hole("b"), a.Index("b"), a.Index("0"), a.Index(Hole("b").Text), OfText("a"), OfText(a.Text + "x"), OfText(""),
		Nothing(), OfText("null"), OfInt(1), OfText("1"), OfBool(true), OfText("true"),
		list(), list(a), list(OfText("x"), OfText("y")), list(OfText(`x", "y`)), list(a).Opened(Hole("c")),
		OfMap(nil), OfMap([]Field{{Key: "a", Value: a}}),
	}
	for i, left := range values {
		for j, right := range values {
			if same := Call("f", left).Text == Call("f", right).Text; same != (i == j) {
				t.Errorf("%s and %s are one hole: %t", Call("f", left).Text, Call("f", right).Text, same)
			}
			if equal := Equal(left, right); (equal == model.Yes) != (i == j) {
				t.Errorf("values %d and %d are equal: %s", i, j, equal)
			}
		}
	}
}

func TestWhatHasNoIdentityEqualsNothing(t *testing.T) {
	for _, v := range []*Value{Hole(""), Hole("").Index("a"), Call("f", OfList([]*Value{Hole("")}))} {
		if equal := Equal(v, v); equal != model.Maybe {
			t.Errorf("%s equals itself: %s", v.Text, equal)
		}
	}
}
