package lower

import (
	"go/ast"
	"go/token"
	"strconv"
	"strings"

	"github.com/rolllint/rolllint/analyzers/internal/tree"
)

func (l *lowerer) expression(expression ast.Expr) *tree.Node {
	switch e := expression.(type) {
	case nil:
		return nil
	case *ast.Ident:
		return l.identifier(e)
	case *ast.BasicLit:
		if text, err := strconv.Unquote(e.Value); err == nil {
			return l.node(tree.String, e, text)
		}
		return l.node(tree.Number, e, strings.ReplaceAll(e.Value, "_", ""))
	case *ast.ParenExpr:
		return l.expression(e.X)
	case *ast.StarExpr:
		return l.expression(e.X)
	case *ast.TypeAssertExpr:
		return l.expression(e.X)
	case *ast.SliceExpr:
		return l.expression(e.X)
	case *ast.SelectorExpr:
		if kind, text, ok := constant(l.packageOf(e), e.Sel.Name); ok {
			return l.node(kind, e, text)
		}
		return l.node(tree.Attribute, e, e.Sel.Name, l.expression(e.X))
	case *ast.IndexExpr:
		return l.node(tree.Index, e, "", l.expression(e.X), l.expression(e.Index))
	case *ast.CallExpr:
		return l.call(e)
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return l.expression(e.X)
		}
		return l.node(tree.Unary, e, operator(e.Op), l.expression(e.X))
	case *ast.BinaryExpr:
		return l.node(tree.Binary, e, operator(e.Op), l.expression(e.X), l.expression(e.Y))
	case *ast.CompositeLit:
		return l.composite(e)
	case *ast.FuncLit:
		return l.function(e, "", nil, e.Type, e.Body)
	}
	return l.node(tree.Other, expression, "")
}

func (l *lowerer) expressions(list []ast.Expr) []*tree.Node {
	nodes := make([]*tree.Node, len(list))
	for i, expression := range list {
		nodes[i] = l.expression(expression)
	}
	return nodes
}

// tuple returns one expression as itself, several as a List, and none as nil.
func (l *lowerer) tuple(at ast.Node, list []ast.Expr) *tree.Node {
	switch len(list) {
	case 0:
		return nil
	case 1:
		return l.expression(list[0])
	}
	return l.node(tree.List, at, "", l.expressions(list)...)
}

func (l *lowerer) identifier(name *ast.Ident) *tree.Node {
	switch name.Name {
	case "nil":
		return l.node(tree.Constant, name, "null")
	case "true", "false":
		return l.node(tree.Constant, name, name.Name)
	}
	return l.node(tree.Name, name, name.Name)
}

func operator(op token.Token) string {
	switch op {
	case token.LAND:
		return "and"
	case token.LOR:
		return "or"
	case token.NOT:
		return "not"
	}
	return op.String()
}

func (l *lowerer) call(call *ast.CallExpr) *tree.Node {
	if len(call.Args) > 0 {
		switch function := call.Fun.(type) {
		case *ast.ArrayType:
			return l.expression(call.Args[0])
		case *ast.Ident:
			if function.Name == "new" || function.Name == "make" {
				return l.composite(&ast.CompositeLit{Type: call.Args[0], Lbrace: call.Rparen, Rbrace: call.Rparen})
			}
		case *ast.SelectorExpr:
			// A conversion, such as to appsv1.DeploymentConditionType.
			if isAPIPackage(l.packageOf(function)) && (strings.HasSuffix(function.Sel.Name, "Type") || function.Sel.Name == "ConditionStatus") {
				return l.expression(call.Args[0])
			}
		}
	}
	kids := append([]*tree.Node{l.expression(call.Fun)}, l.expressions(call.Args)...)
	if last := len(kids) - 1; call.Ellipsis.IsValid() {
		kids[last] = l.node(tree.Unary, call, "*", kids[last])
	}
	return l.node(tree.Call, call, "", kids...)
}

func (l *lowerer) composite(literal *ast.CompositeLit) *tree.Node {
	node := l.node(tree.Map, literal, l.typeName(literal.Type))
	if _, isSlice := literal.Type.(*ast.ArrayType); isSlice {
		return l.node(tree.List, literal, "", l.expressions(literal.Elts)...)
	}
	_, isMap := literal.Type.(*ast.MapType)
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			key := l.expression(pair.Key)
			if key.Is(tree.Name) && !isMap {
				key.Kind = tree.String
			}
			node.Kids = append(node.Kids, l.node(tree.Pair, pair, "", key, l.expression(pair.Value)))
		}
	}
	return node
}
