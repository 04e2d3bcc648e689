package pysyntax

import (
	"strings"

	"github.com/rolllint/rolllint/analyzers/internal/tree"
)

// statements parses a block, and leaves the token that ends it.
func (p *parser) statements(end tokenKind) *tree.Node {
	start := p.token.start
	var list []*tree.Node
	for p.token.kind != end {
		if compound := p.compound(); compound != nil {
			list = append(list, compound)
		} else {
			list = append(list, p.simpleLine()...)
		}
	}
	return p.node(tree.Block, start, "", list...)
}

func (p *parser) simpleLine() []*tree.Node {
	list := []*tree.Node{p.simple()}
	for p.accept(";") && p.token.kind != newline {
		list = append(list, p.simple())
	}
	p.expectKind(newline)
	return list
}

func (p *parser) simple() *tree.Node {
	start := p.token.start
	switch {
	case p.accept("pass"):
		return p.node(tree.Block, start, "")
	case p.accept("break"):
		return p.node(tree.Break, start, "")
	case p.accept("continue"):
		return p.node(tree.Continue, start, "")
	case p.accept("return"):
		return p.node(tree.Return, start, "", p.optionalValue())
	case p.accept("raise"):
		value := p.optionalValue()
		if p.accept("from") {
			p.expression()
		}
		return p.node(tree.Raise, start, "", value)
	case p.accept("assert"):
		condition := p.expression()
		if p.accept(",") {
			p.expression()
		}
		return p.node(tree.Assert, start, "", condition)
	case p.at("import"), p.at("from"):
		return p.imports()
	case p.at("del"), p.at("global"), p.at("nonlocal"), p.at("print") && p.beforeOperand():
		keyword := p.advance().text
		return p.node(tree.Other, start, keyword, p.expressions())
	case p.at("type") && p.beforeOperand():
		p.advance()
		p.identifier()
		p.typeParameters()
		p.expect("=")
		return p.node(tree.Other, start, "type", p.expression())
	}
	return p.assignment()
}

// beforeOperand reports whether a name or a literal comes next, which makes the
// current word a keyword.
func (p *parser) beforeOperand() bool {
	next := p.lexer.ahead()[0]
	return next.kind == stringStart || next.kind == number || next.kind == word && !p.reserved(next.text)
}

func (p *parser) optionalValue() *tree.Node {
	if !p.atExpression() {
		return nil
	}
	return p.expressions()
}

func (p *parser) assignment() *tree.Node {
	start := p.token.start
	first := p.expressions()
	switch {
	case p.accept(":"):
		annotation := p.expression()
		var value *tree.Node
		if p.accept("=") {
			value = p.expressions()
		}
		if first.Is(tree.Name) {
			return p.node(tree.Variable, start, first.Text, annotation, value)
		}
		return p.node(tree.Assign, start, "", first, value)
	case p.token.kind == operator && isUpdate(p.token.text):
		update := strings.TrimSuffix(p.advance().text, "=")
		return p.node(tree.Assign, start, update, first, p.expressions())
	case p.at("="):
		kids := []*tree.Node{first}
		for p.accept("=") {
			kids = append(kids, p.expressions())
		}
		return p.node(tree.Assign, start, "", kids...)
	}
	return first
}

func (p *parser) imports() *tree.Node {
	start := p.token.start
	var module strings.Builder
	if p.accept("from") {
		for p.at(".") || p.at("...") {
			module.WriteString(p.advance().text)
		}
		if module.Len() == 0 || !p.at("import") {
			module.WriteString(p.dottedName())
		}
	}
	p.expect("import")
	var names []*tree.Node
	switch {
	case p.accept("("):
		names = p.until(")", p.importedName)
	case p.accept("*"):
	default:
		for more := true; more; more = p.accept(",") {
			names = append(names, p.importedName())
		}
	}
	return p.node(tree.Import, start, module.String(), names...)
}

func (p *parser) importedName() *tree.Node {
	start := p.token.start
	original := p.node(tree.Name, start, p.dottedName())
	local := original.Text
	if p.accept("as") {
		local = p.identifier()
	}
	return p.node(tree.Keyword, start, local, original)
}

func (p *parser) dottedName() string {
	parts := []string{p.identifier()}
	for p.accept(".") {
		parts = append(parts, p.identifier())
	}
	return strings.Join(parts, ".")
}
