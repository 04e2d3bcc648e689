package lower

import (
	"go/ast"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/rolllint/rolllint/analyzers/internal/tree"
)

func (l *lowerer) block(at ast.Node, list []ast.Stmt) *tree.Node {
	block := l.node(tree.Block, at, "")
	for _, statement := range list {
		if lowered := l.statement(statement, ""); lowered != nil {
			block.Kids = append(block.Kids, lowered)
		}
	}
	return block
}

// statement returns nil for what is not on the function's main path, such as a defer.
func (l *lowerer) statement(statement ast.Stmt, label string) *tree.Node {
	switch s := statement.(type) {
	case *ast.BlockStmt:
		return l.block(s, s.List)
	case *ast.ExprStmt:
		return l.expression(s.X)
	case *ast.DeclStmt:
		return l.node(tree.Block, s, "", l.declaration(s.Decl)...)
	case *ast.AssignStmt:
		update := strings.TrimSuffix(strings.TrimSuffix(s.Tok.String(), "="), ":")
		return l.node(tree.Assign, s, update, l.tuple(s, s.Lhs), l.tuple(s, s.Rhs))
	case *ast.IncDecStmt:
		return l.node(tree.Assign, s, s.Tok.String()[:1], l.expression(s.X), l.node(tree.Number, s, "1"))
	case *ast.ReturnStmt:
		return l.returned(s)
	case *ast.BranchStmt:
		return l.jump(s)
	case *ast.LabeledStmt:
		return l.statement(s.Stmt, s.Label.Name)
	case *ast.IfStmt:
		return l.after(s.Init, l.node(tree.If, s, "", l.expression(s.Cond), l.statement(s.Body, ""), l.statement(s.Else, "")))
	case *ast.ForStmt:
		return l.forLoop(s, label)
	case *ast.RangeStmt:
		targets := l.node(tree.List, s, "", l.expressions(slices.DeleteFunc([]ast.Expr{s.Key, s.Value}, func(e ast.Expr) bool { return e == nil }))...)
		return l.node(tree.For, s, "", targets, l.builtin("enumerate", s.X), l.body(s.Body, label))
	case *ast.SwitchStmt:
		return l.after(s.Init, l.clauses(s.Body, s.Tag))
	case *ast.TypeSwitchStmt:
		return l.after(s.Assign, l.clauses(s.Body, &ast.BadExpr{From: s.Pos(), To: s.Body.Pos()}))
	case *ast.SelectStmt:
		return l.clauses(limitsFirst(s.Body), nil)
	}
	return nil
}

func (l *lowerer) after(first ast.Stmt, then *tree.Node) *tree.Node {
	if first == nil {
		return then
	}
	return l.node(tree.Block, first, "", l.statement(first, ""), then)
}

func (l *lowerer) builtin(name string, argument ast.Expr) *tree.Node {
	return l.node(tree.Call, argument, "", l.node(tree.Name, argument, name), l.expression(argument))
}

func (l *lowerer) returned(s *ast.ReturnStmt) *tree.Node {
	results := s.Results
	if len(results) == 0 && l.results != nil {
		for _, field := range l.results.List {
			for _, name := range field.Names {
				results = append(results, name)
			}
		}
	}
	return l.node(tree.Return, s, "", l.tuple(s, results))
}

func (l *lowerer) jump(s *ast.BranchStmt) *tree.Node {
	loops := 0
	if s.Label != nil {
		loops = len(l.labels) - 1 - slices.Index(l.labels, s.Label.Name)
	}
	switch {
	case loops >= len(l.labels), s.Tok == token.BREAK && s.Label == nil && l.inSwitch:
		return nil
	case s.Tok == token.BREAK:
		return l.node(tree.Break, s, strconv.Itoa(loops))
	case s.Tok == token.CONTINUE:
		return l.node(tree.Continue, s, strconv.Itoa(loops))
	}
	return nil
}

func (l *lowerer) body(body *ast.BlockStmt, label string) *tree.Node {
	inner := *l
	inner.labels, inner.inSwitch = append(slices.Clip(l.labels), label), false
	return inner.block(body, body.List)
}

// forLoop spells a loop that counts up as one over a range, or over the slice
// whose length it counts to.
func (l *lowerer) forLoop(s *ast.ForStmt, label string) *tree.Node {
	body := l.body(s.Body, label)
	test, compares := s.Cond.(*ast.BinaryExpr)
	step, counts := s.Post.(*ast.IncDecStmt)
	if compares && counts && step.Tok == token.INC && (test.Op == token.LSS || test.Op == token.LEQ) {
		counter, sequence := l.expression(step.X), l.builtin("range", test.Y)
		if length := sequence.Kid(1); length.Is(tree.Call) && length.Kid(0).Text == "len" {
			length.Kid(0).Text = "enumerate"
			counter, sequence = l.node(tree.List, s, "", counter), length
		}
		return l.node(tree.For, s, "", counter, sequence, body)
	}
	condition := l.node(tree.Constant, s, "true")
	if s.Cond != nil {
		condition = l.expression(s.Cond)
	}
	// The step comes first so that a continue does not skip it.
	return l.after(s.Init, l.node(tree.While, s, "", condition, l.after(s.Post, body)))
}

// limitsFirst moves the cases of a select that decide nothing to the front. The order
// means nothing to Go, but a deadline must not depend on the other cases failing.
func limitsFirst(body *ast.BlockStmt) *ast.BlockStmt {
	var limits, others []ast.Stmt
	for _, clause := range body.List {
		decides := false
		for node := range ast.Preorder(clause) {
			switch node.(type) {
			case *ast.IfStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt:
				decides = true
			}
		}
		if decides {
			others = append(others, clause)
		} else {
			limits = append(limits, clause)
		}
	}
	return &ast.BlockStmt{Lbrace: body.Lbrace, List: append(limits, others...), Rbrace: body.Rbrace}
}

// tagVariable holds the value that a switch is on. No identifier has this name.
const tagVariable = "switch tag"

// clauses spells a switch or a select as a chain of Ifs.
func (l *lowerer) clauses(body *ast.BlockStmt, tag ast.Expr) *tree.Node {
	inner := *l
	inner.inSwitch = true
	var branches []*tree.Node
	var chain *tree.Node
	for _, statement := range body.List {
		condition, block := inner.clause(statement, tag)
		if condition == nil {
			chain = block
		} else {
			branches = append(branches, l.node(tree.If, statement, "", condition, block))
		}
	}
	for _, branch := range slices.Backward(branches) {
		branch.Kids = append(branch.Kids, chain)
		chain = branch
	}
	if tag == nil {
		return chain
	}
	return l.node(tree.Block, body, "", l.node(tree.Assign, tag, "", l.node(tree.Name, tag, tagVariable), l.expression(tag)), chain)
}

// clause returns no condition for the default.
func (l *lowerer) clause(statement ast.Stmt, tag ast.Expr) (condition, block *tree.Node) {
	switch c := statement.(type) {
	case *ast.CommClause:
		if c.Comm != nil {
			// Whatever a case receives or sends, it waits as a bare receive does.
			if condition = l.statement(c.Comm, ""); !condition.Is(tree.Unary) {
				condition = l.node(tree.Unary, c.Comm, "<-", condition)
			}
		}
		return condition, l.block(c, c.Body)
	case *ast.CaseClause:
		for _, value := range c.List {
			test := l.expression(value)
			if tag != nil {
				test = l.node(tree.Binary, value, "==", l.node(tree.Name, value, tagVariable), test)
			}
			if condition != nil {
				test = l.node(tree.Binary, value, "or", condition, test)
			}
			condition = test
		}
		return condition, l.block(c, c.Body)
	}
	return nil, nil
}
