package interp

import (
	"mvdan.cc/sh/v3/syntax"

	"github.com/rolllint/rolllint/analyzers/shell/internal/value"
)

func (in *interpreter) arithmeticTest(expr syntax.ArithmExpr) value.Verdict {
	if expr == nil {
		return value.Decided(false)
	}
	span := in.script.place(expr).Span()
	switch expr := expr.(type) {
	case *syntax.ParenArithm:
		return in.arithmeticTest(expr.X)
	case *syntax.UnaryArithm:
		if expr.Op == syntax.Not {
			return in.arithmeticTest(expr.X).Not()
		}
	case *syntax.BinaryArithm:
		if expr.Op == syntax.AndArit {
			return in.arithmeticTest(expr.X).And(in.arithmeticTest(expr.Y))
		}
		if expr.Op == syntax.OrArit {
			return in.arithmeticTest(expr.X).Or(in.arithmeticTest(expr.Y))
		}
		if _, compares := value.RelationOf(expr.Op.String()); compares && expr.Op != syntax.Assgn && expr.Op != syntax.SubAssgn {
			return in.relate(expr.Op.String(), in.arithmetic(expr.X), in.arithmetic(expr.Y), span)
		}
	}
	result := in.arithmetic(expr)
	// A counter that rises is only being counted, and one that falls ends at zero.
	if number := result.Number(); number.Moves() && number.PerTry >= 0 {
		return succeed()
	}
	return in.relate("!=", result, value.OfInt(0), span)
}

func (in *interpreter) arithmetic(expr syntax.ArithmExpr) value.Value {
	if in.exhausted() {
		return value.Unknown()
	}
	switch expr := expr.(type) {
	case *syntax.Word:
		operand := in.word(expr)
		if syntax.ValidName(operand.String()) {
			return in.lookup(operand.String())
		}
		return operand
	case *syntax.ParenArithm:
		return in.arithmetic(expr.X)
	case *syntax.UnaryArithm:
		return in.unary(expr)
	case *syntax.BinaryArithm:
		return in.binary(expr)
	}
	return value.Unknown()
}

func (in *interpreter) unary(expr *syntax.UnaryArithm) value.Value {
	operand := in.arithmetic(expr.X)
	switch expr.Op {
	case syntax.Inc, syntax.Dec:
		result := calculate(expr.Op.String()[:1], operand, value.OfInt(1))
		in.assign(nameOf(expr.X), result)
		if expr.Post {
			return operand
		}
		return result
	case syntax.Minus, syntax.Plus:
		return calculate(expr.Op.String(), value.OfInt(0), operand)
	default:
		return value.Derived(operand)
	}
}

func (in *interpreter) binary(expr *syntax.BinaryArithm) value.Value {
	left, right := in.arithmetic(expr.X), in.arithmetic(expr.Y)
	switch operator := expr.Op.String(); expr.Op {
	case syntax.Assgn:
		in.assign(nameOf(expr.X), right)
		return right
	case syntax.AddAssgn, syntax.SubAssgn, syntax.MulAssgn, syntax.QuoAssgn, syntax.RemAssgn:
		result := calculate(operator[:1], left, right)
		in.assign(nameOf(expr.X), result)
		return result
	case syntax.Comma:
		return right
	default:
		return calculate(operator, left, right)
	}
}

func calculate(operator string, left, right value.Value) value.Value {
	if left.FromCluster() || right.FromCluster() {
		return value.Derived(left, right)
	}
	if choice := left.Fact().Choice; choice != nil && right.Text.Known() {
		return value.Either(choice.If, calculate(operator, choice.Then, right), calculate(operator, choice.Else, right))
	}
	a, b := left.Number(), right.Number()
	x, leftKnown := left.Int()
	y, rightKnown := right.Int()
	var result value.Value
	switch {
	case operator == "+":
		result = a.Plus(1, b).Value()
	case operator == "-":
		result = a.Plus(-1, b).Value()
	case operator == "*" && rightKnown:
		result = value.Ramp{Exact: true}.Plus(y, a).Value()
	case operator == "*" && leftKnown:
		result = value.Ramp{Exact: true}.Plus(x, b).Value()
	case operator == "/" && leftKnown && y != 0:
		result = value.OfInt(x / y)
	case operator == "%" && leftKnown && y != 0:
		result = value.OfInt(x % y)
	case (operator == "*" || operator == "/") && a.Moves():
		a.Exact = false
		result = a.Value()
	default:
		result = value.Unknown()
	}
	result.Assumed = left.Assumed || right.Assumed
	return result
}

// clock returns the time in seconds, counted from the start of the script's wait.
func (in *interpreter) clock() value.Value {
	now := value.Ramp{Exact: true, Clock: true}
	if p := in.polling(); p != nil {
		now.PerSecond, now.Loop = 1, p.id
	}
	return now.Value()
}
