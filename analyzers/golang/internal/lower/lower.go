// Package lower turns Go source into the tree that package flow walks.
package lower

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"path"
	"strconv"
	"strings"

	"github.com/rolllint/rolllint/analyzers/internal/flow"
	"github.com/rolllint/rolllint/analyzers/internal/tree"
)

type lowerer struct {
	file *token.File
	// imports maps a package's local name to its path.
	imports map[string]string
	// labels holds the label of each loop around the statement, outermost first.
	labels []string
	// inSwitch says that a bare break leaves a switch or a select, and no loop.
	inSwitch bool
	// results are the named results of the function.
	results *ast.FieldList
}

// Parse returns a file as a tree.Block. An error is a *tree.Error.
func Parse(text string) (*tree.Node, error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", text, parser.SkipObjectResolution)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		// What was found may be a literal that holds a secret.
		cause, _, _ := strings.Cut(list[0].Msg, ", found ")
		return nil, &tree.Error{Offset: list[0].Pos.Offset, Cause: cause}
	} else if err != nil {
		return nil, err
	}
	if deep := tooDeep(file); deep != nil {
		return nil, &tree.Error{Offset: files.Position(deep.Pos()).Offset, Cause: fmt.Sprintf("the code nests deeper than the limit of %d levels", maxDepth)}
	}
	l := &lowerer{file: files.File(file.FileStart), imports: map[string]string{}}
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		name := path.Base(imported)
		if spec.Name != nil {
			name = spec.Name.Name
		}
		l.imports[name] = imported
	}
	root := l.node(tree.Block, file, "")
	for _, declaration := range file.Decls {
		root.Kids = append(root.Kids, l.declaration(declaration)...)
	}
	return root, nil
}

// maxDepth keeps lowering linear, as a node finds its own ends by descending to them.
const maxDepth = 1000

// tooDeep returns the first node below maxDepth.
func tooDeep(file *ast.File) (deep ast.Node) {
	ast.PreorderStack(file, nil, func(node ast.Node, stack []ast.Node) bool {
		if deep == nil && len(stack) > maxDepth {
			deep = node
		}
		return deep == nil
	})
	return deep
}

func (l *lowerer) node(kind tree.Kind, at ast.Node, text string, kids ...*tree.Node) *tree.Node {
	return &tree.Node{Kind: kind, Text: text, Kids: kids, Start: l.file.Offset(at.Pos()), End: l.file.Offset(at.End())}
}

func (l *lowerer) declaration(declaration ast.Decl) []*tree.Node {
	var nodes []*tree.Node
	switch d := declaration.(type) {
	case *ast.FuncDecl:
		function := l.function(d, d.Name.Name, d.Recv, d.Type, d.Body)
		if d.Recv.NumFields() == 0 {
			return []*tree.Node{function}
		}
		return []*tree.Node{l.node(tree.Class, d, l.typeName(d.Recv.List[0].Type), l.node(tree.Block, d, "", function))}
	case *ast.GenDecl:
		for _, spec := range d.Specs {
			nodes = append(nodes, l.spec(spec)...)
		}
	}
	return nodes
}

func (l *lowerer) spec(spec ast.Spec) []*tree.Node {
	var nodes []*tree.Node
	switch s := spec.(type) {
	case *ast.TypeSpec:
		if structure, ok := s.Type.(*ast.StructType); ok {
			nodes = append(nodes, l.node(tree.Class, s, s.Name.Name, l.node(tree.Block, s, "", l.variables(structure.Fields)...)))
		}
	case *ast.ValueSpec:
		for i, name := range s.Names {
			value := l.zero(s.Type)
			if i < len(s.Values) {
				value = l.expression(s.Values[i])
			}
			nodes = append(nodes, l.node(tree.Variable, s, name.Name, l.typeNode(s.Type), value))
		}
	}
	return nodes
}

// zero returns the value that a flag, a count, a string or a slice starts with.
func (l *lowerer) zero(of ast.Expr) *tree.Node {
	switch t := of.(type) {
	case *ast.ArrayType:
		return l.node(tree.List, t, "")
	case *ast.Ident:
		switch t.Name {
		case "bool":
			return l.node(tree.Constant, t, "false")
		case "int", "int32", "int64":
			return l.node(tree.Number, t, "0")
		}
	}
	return nil
}

func (l *lowerer) function(at ast.Node, name string, receiver *ast.FieldList, signature *ast.FuncType, body *ast.BlockStmt) *tree.Node {
	inner := &lowerer{file: l.file, imports: l.imports, results: signature.Results}
	parameters := l.node(tree.List, signature, "", append(l.variables(receiver), l.variables(signature.Params)...)...)
	block := l.node(tree.Block, at, "")
	if body != nil {
		block = inner.block(body, body.List)
	}
	var results *tree.Node
	if signature.Results.NumFields() > 0 {
		results = l.node(tree.List, signature.Results, "", l.typeNode(signature.Results.List[0].Type))
	}
	return l.node(tree.Function, at, name, parameters, block, nil, results)
}

func (l *lowerer) variables(fields *ast.FieldList) []*tree.Node {
	if fields == nil {
		return nil
	}
	var nodes []*tree.Node
	for _, field := range fields.List {
		if len(field.Names) == 0 {
			nodes = append(nodes, l.node(tree.Variable, field, "_", l.typeNode(field.Type)))
		}
		for _, name := range field.Names {
			variable := l.node(tree.Variable, field, name.Name, l.typeNode(field.Type))
			if _, variadic := field.Type.(*ast.Ellipsis); variadic {
				variable.Text = "*" + name.Name
			}
			nodes = append(nodes, variable)
		}
	}
	return nodes
}

func (l *lowerer) typeNode(of ast.Expr) *tree.Node {
	if of == nil {
		return nil
	}
	return l.node(tree.Name, of, l.typeName(of))
}

// typeName looks through pointers and slices, as one element stands for all.
func (l *lowerer) typeName(of ast.Expr) string {
	switch t := of.(type) {
	case *ast.Ident:
		return t.Name
	case *ast.StarExpr:
		return l.typeName(t.X)
	case *ast.ArrayType:
		return l.typeName(t.Elt)
	case *ast.IndexExpr:
		return l.typeName(t.X)
	case *ast.SelectorExpr:
		if isAPIPackage(l.packageOf(t)) {
			return flow.APIType(t.Sel.Name)
		}
		return flow.ForeignType
	}
	return ""
}

// packageOf returns the import path of a qualified name, and "" for a field.
func (l *lowerer) packageOf(selector *ast.SelectorExpr) string {
	if name, ok := selector.X.(*ast.Ident); ok {
		return l.imports[name.Name]
	}
	return ""
}

func isAPIPackage(imported string) bool {
	for _, owner := range []string{"k8s.io/api", "k8s.io/kubernetes/", "sigs.k8s.io/controller-runtime/", "github.com/openshift", "github.com/k8snetworkplumbingwg/"} {
		if strings.HasPrefix(imported, owner) {
			return true
		}
	}
	return false
}
