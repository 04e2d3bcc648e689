package value

import (
	"cmp"
	"slices"

	"github.com/rolllint/rolllint/internal/model"
)

// Verdict says whether a command or a test succeeds.
type Verdict struct {
	Truth model.Truth
	// When is the state of the cluster in which it does, if that is what decides.
	When *model.Condition
	// Likely is the answer under the script's defaults, if they are what decides.
	Likely model.Truth
	// Asserts marks a test that prints nothing, and so is there to fail the script.
	Asserts bool
	// Step marks the outcome of a command that deploys or waits.
	Step bool
}

// Decided returns a known verdict.
func Decided(success bool) Verdict { return Verdict{Truth: model.TruthOf(success)} }

// Undecided returns a verdict of which nothing is known.
func Undecided() Verdict { return Verdict{Truth: model.Maybe} }

// When returns the verdict that a condition decides. A nil condition is unknown.
func When(condition *model.Condition) Verdict { return Verdict{Truth: model.Maybe, When: condition} }

// Assume returns what a known answer is worth when it rests on a default.
func Assume(truth model.Truth, assumed bool) Verdict {
	if assumed && truth != model.Maybe {
		return Verdict{Truth: model.Maybe, Likely: truth}
	}
	return Verdict{Truth: truth}
}

// Not negates the verdict.
func (v Verdict) Not() Verdict {
	v.Truth = v.Truth.Not()
	if v.When != nil {
		v.When = model.Not(v.When)
	}
	if v.Likely != "" {
		v.Likely = v.Likely.Not()
	}
	return v
}

// And holds when both do.
func (v Verdict) And(other Verdict) Verdict { return v.join(model.OpAnd, model.No, other) }

// Or holds when either does.
func (v Verdict) Or(other Verdict) Verdict { return v.join(model.OpOr, model.Yes, other) }

func (v Verdict) join(op model.Operator, decisive model.Truth, other Verdict) Verdict {
	switch {
	case v.Truth == decisive || other.Truth == decisive.Not():
		return v
	case other.Truth == decisive || v.Truth == decisive.Not():
		return other
	case v.When != nil || other.When != nil:
		return When(combine(op, v.term(), other.term()))
	case v.Likely == decisive || other.Likely == decisive:
		return Assume(decisive, true)
	case v.Likely == other.Likely:
		return v
	}
	return Undecided()
}

func (v Verdict) term() *model.Condition {
	if v.When == nil {
		return &model.Condition{Op: model.OpUnknown}
	}
	return v.When
}

// All joins conditions with "and". It passes over nil, and returns nil for none.
func All(terms ...*model.Condition) *model.Condition { return combine(model.OpAnd, terms...) }

// Any joins conditions with "or", as All does with "and".
func Any(terms ...*model.Condition) *model.Condition { return combine(model.OpOr, terms...) }

// maxTerms bounds a condition's tree, which shares its branches and so can double at each step.
const maxTerms = 256

func combine(op model.Operator, terms ...*model.Condition) *model.Condition {
	joined := &model.Condition{Op: op}
	for _, term := range terms {
		switch {
		case term == nil || slices.Contains(joined.Terms, term):
			continue
		case op == model.OpOr && term.Op == model.OpAnd && len(joined.Terms) > 0:
			joined.Terms = append(joined.Terms, Given(term, joined.Terms))
		case op == model.OpOr && slices.ContainsFunc(joined.Terms, func(other *model.Condition) bool { return opposed(term, other) }):
			return nil
		case term.Op == op:
			joined.Terms = append(joined.Terms, term.Terms...)
		default:
			joined.Terms = append(joined.Terms, term)
		}
		joined.Span = joined.Span.Or(term.Span)
	}
	switch {
	case len(joined.Terms) == 0:
		return nil
	case len(joined.Terms) == 1:
		return joined.Terms[0]
	case size(joined) > maxTerms:
		return &model.Condition{Op: model.OpUnknown, Span: joined.Span}
	}
	return joined
}

// Given drops from a conjunction the terms that only say that earlier alternatives failed.
func Given(condition *model.Condition, failed []*model.Condition) *model.Condition {
	if condition == nil || condition.Op != model.OpAnd {
		return condition
	}
	rest := slices.DeleteFunc(slices.Clone(condition.Terms), func(term *model.Condition) bool {
		return slices.ContainsFunc(failed, func(other *model.Condition) bool { return opposed(term, other) })
	})
	return cmp.Or(All(rest...), condition)
}

func opposed(a, b *model.Condition) bool {
	return a.Op == model.OpNot && a.Terms[0] == b || b.Op == model.OpNot && b.Terms[0] == a
}

func size(condition *model.Condition) int {
	total := 1
	for _, term := range condition.Terms {
		total += size(term)
	}
	return total
}
