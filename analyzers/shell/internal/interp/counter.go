package interp

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/rolllint/rolllint/analyzers/shell/internal/value"
)

// increment is a change of a variable by an amount, which is nil for one.
type increment struct {
	amount syntax.ArithmExpr
	down   bool
	// irregular marks a variable that is also reset or multiplied.
	irregular bool
}

// counters finds the variables that a loop, or a function that it calls, counts with.
func (in *interpreter) counters(loop syntax.Node) map[string]increment {
	found, reset := map[string]increment{}, map[string]bool{}
	visited := map[string]bool{}
	var scan func(syntax.Node)
	scan = func(root syntax.Node) {
		for node := range syntax.Preorder(root) {
			*in.work++
			if name, change, ok := incrementOf(node); ok {
				found[name] = change
			} else if assign, ok := node.(*syntax.Assign); ok && assign.Name != nil && assign.Value != nil {
				reset[assign.Name.Value] = true
			} else if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
				if name := call.Args[0].Lit(); in.functions[name].body != nil && !visited[name] {
					visited[name] = true
					scan(in.functions[name].body)
				}
			}
		}
	}
	scan(loop)
	for name, change := range found {
		change.irregular = change.irregular || reset[name]
		found[name] = change
	}
	return found
}

func incrementOf(node syntax.Node) (string, increment, bool) {
	switch node := node.(type) {
	case *syntax.UnaryArithm:
		return nameOf(node.X), increment{down: node.Op == syntax.Dec}, node.Op == syntax.Inc || node.Op == syntax.Dec
	case *syntax.BinaryArithm:
		if node.Op == syntax.Assgn {
			return selfUpdate(nameOf(node.X), node.Y)
		}
		return nameOf(node.X), increment{amount: node.Y, down: node.Op == syntax.SubAssgn}, node.Op == syntax.AddAssgn || node.Op == syntax.SubAssgn
	case *syntax.Assign:
		if node.Name == nil || node.Value == nil {
			break
		}
		for inner := range syntax.Preorder(node.Value) {
			if expansion, ok := inner.(*syntax.ArithmExp); ok {
				return selfUpdate(node.Name.Value, expansion.X)
			}
			if call, ok := inner.(*syntax.CallExpr); ok && len(call.Args) == 4 && call.Args[0].Lit() == "expr" {
				return node.Name.Value, increment{amount: call.Args[3], down: call.Args[2].Lit() == "-"}, nameOf(call.Args[1]) == node.Name.Value
			}
		}
	case *syntax.LetClause:
		if len(node.Exprs) > 0 {
			return incrementOf(unquoted(node.Exprs[0]))
		}
	}
	return "", increment{}, false
}

func selfUpdate(name string, expr syntax.ArithmExpr) (string, increment, bool) {
	sum, ok := expr.(*syntax.BinaryArithm)
	switch {
	case !ok:
		return "", increment{}, false
	case sum.Op == syntax.Add && nameOf(sum.Y) == name:
		return name, increment{amount: sum.X}, true
	}
	return name, increment{amount: sum.Y, down: sum.Op == syntax.Sub, irregular: sum.Op != syntax.Add && sum.Op != syntax.Sub}, nameOf(sum.X) == name
}

// nameOf returns the variable that an operand is, with or without a "$".
func nameOf(expr syntax.ArithmExpr) string {
	word, ok := expr.(*syntax.Word)
	if !ok || len(word.Parts) != 1 {
		return ""
	}
	part := word.Parts[0]
	if quoted, ok := part.(*syntax.DblQuoted); ok && len(quoted.Parts) == 1 {
		part = quoted.Parts[0]
	}
	if parameter, ok := part.(*syntax.ParamExp); ok && parameter.Param != nil {
		return parameter.Param.Value
	}
	return word.Lit()
}

// unquoted reads the argument of `let "n += 1"`, which is one word to the parser.
func unquoted(expr syntax.ArithmExpr) syntax.ArithmExpr {
	var text strings.Builder
	word, ok := expr.(*syntax.Word)
	if !ok || syntax.NewPrinter().Print(&text, word) != nil || strings.ContainsAny(text.String(), "(`") {
		return expr
	}
	inner, err := syntax.NewParser().Arithmetic(shallowReader{strings.NewReader(strings.Trim(text.String(), `"'`))})
	if err != nil || inner == nil {
		return expr
	}
	return inner
}

// startCounters makes the counters of a loop move.
func (in *interpreter) startCounters(loop syntax.Node, id int) {
	counters := in.counters(loop)
	for _, name := range slices.Sorted(maps.Keys(counters)) {
		change := counters[name]
		if change.irregular {
			in.assign(name, value.Unknown())
			continue
		}
		ramp, step := in.lookup(name).Number(), value.Ramp{Base: 1, Exact: true}
		if word, ok := change.amount.(*syntax.Word); ok && nameOf(word) != "" {
			step = in.arithmetic(word).Number()
		} else if change.amount != nil {
			step.Exact = false
		}
		ramp.Exact, ramp.PerTry, ramp.Loop = ramp.Exact && step.Exact, max(step.Base, 1), id
		if change.down {
			ramp.PerTry = -ramp.PerTry
		}
		in.assign(name, ramp.Value())
	}
}

// forgetCounters makes unknown what a loop has counted an unknown number of times.
func (in *interpreter) forgetCounters(loop syntax.Node) {
	for _, name := range slices.Sorted(maps.Keys(in.counters(loop))) {
		if in.lookup(name).Fact().Choice == nil {
			in.assign(name, value.Unknown())
		}
	}
}
