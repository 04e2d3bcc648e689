package pysyntax

import (
	"strings"

	"github.com/rolllint/rolllint/analyzers/internal/tree"
)

func (p *parser) atom() *tree.Node {
	start := p.token.start
	switch {
	case p.token.kind == number:
		return p.node(tree.Number, start, strings.ReplaceAll(p.advance().text, "_", ""))
	case p.token.kind == stringStart:
		return p.strings()
	case p.token.kind == word && !p.reserved(p.token.text):
		return p.name()
	case p.accept("..."):
		return p.node(tree.Other, start, "...")
	case p.accept("("):
		return p.display(start, ")", p.expression)
	case p.accept("["):
		return p.display(start, "]", p.expression)
	case p.accept("{"):
		return p.display(start, "}", p.entry)
	}
	p.unexpected("an expression")
	return nil
}

func (p *parser) name() *tree.Node {
	name := p.advance()
	switch jinja := p.lexer.jinja; {
	case name.text == "True", name.text == "False", jinja && (name.text == "true" || name.text == "false"):
		return p.node(tree.Constant, name.start, strings.ToLower(name.text))
	case name.text == "None", jinja && name.text == "none":
		return p.node(tree.Constant, name.start, "null")
	}
	return p.node(tree.Name, name.start, name.text)
}

// display parses what follows an opening bracket: a group, a literal or a comprehension.
func (p *parser) display(start int, closing string, item func() *tree.Node) *tree.Node {
	var items []*tree.Node
	if !p.at(closing) {
		items = append(items, p.comprehension(item()))
	}
	if p.accept(",") {
		items = append(items, p.until(closing, item)...)
	} else if p.expect(closing); len(items) == 1 && (closing == ")" || items[0].Is(tree.Comprehension)) {
		return items[0]
	}
	if closing == "}" && (len(items) == 0 || items[0].Is(tree.Pair) || items[0].Is(tree.Unary) && items[0].Text == "**") {
		return p.node(tree.Map, start, "", items...)
	}
	return p.node(tree.List, start, "", items...)
}

func (p *parser) entry() *tree.Node {
	start := p.token.start
	if p.accept("**") {
		return p.node(tree.Unary, start, "**", p.expression())
	}
	key := p.expression()
	if p.accept(":") {
		return p.node(tree.Pair, start, "", key, p.expression())
	}
	return key
}

// comprehension returns element itself if no "for" follows.
func (p *parser) comprehension(element *tree.Node) *tree.Node {
	if !p.at("for") && !p.at("async") {
		return element
	}
	defer p.restore(p.depth)
	p.deeper()
	kids := []*tree.Node{element}
	for {
		start := p.token.start
		switch {
		case p.accept("async"), p.at("for"):
			p.expect("for")
			targets := p.targets()
			p.expect("in")
			kids = append(kids, p.node(tree.For, start, "", targets, p.binary(bindsOr)))
		case p.accept("if"):
			kids = append(kids, p.binary(bindsOr))
		default:
			return p.node(tree.Comprehension, element.Start, "", kids...)
		}
	}
}

// call parses the arguments after the opening bracket.
func (p *parser) call(start int, function *tree.Node) *tree.Node {
	arguments := p.until(")", p.argument)
	return p.node(tree.Call, start, "", append([]*tree.Node{function}, arguments...)...)
}

func (p *parser) argument() *tree.Node {
	start := p.token.start
	if p.at("*") || p.at("**") {
		stars := p.advance().text
		return p.node(tree.Unary, start, stars, p.expression())
	}
	value := p.expression()
	if value.Is(tree.Name) && p.accept("=") {
		return p.node(tree.Keyword, start, value.Text, p.expression())
	}
	return p.comprehension(value)
}

// subscript parses the key after the opening bracket.
func (p *parser) subscript() *tree.Node {
	start := p.token.start
	if p.at("]") {
		p.unexpected("an index")
	}
	keys := p.until("]", p.slice)
	if len(keys) == 1 {
		return keys[0]
	}
	return p.node(tree.List, start, "", keys...)
}

func (p *parser) slice() *tree.Node {
	start := p.token.start
	var bounds []*tree.Node
	if !p.at(":") {
		if bounds = append(bounds, p.argument()); !p.at(":") {
			return bounds[0]
		}
	}
	for p.accept(":") {
		if p.atExpression() {
			bounds = append(bounds, p.expression())
		}
	}
	return p.node(tree.Other, start, ":", bounds...)
}

// parameters parses those of a function, a lambda or a generic, through closing.
func (p *parser) parameters(closing string) *tree.Node {
	start := p.token.start
	variables := p.until(closing, func() *tree.Node { return p.parameter(closing != ":") })
	return p.node(tree.List, start, "", variables...)
}

// parameter keeps the stars in the name, and returns "/" and "*" as names too.
func (p *parser) parameter(annotated bool) *tree.Node {
	start := p.token.start
	var name string
	if p.at("/") || p.at("*") || p.at("**") {
		name = p.advance().text
	}
	if name == "" || p.token.kind == word {
		name += p.identifier()
	}
	var annotation, value *tree.Node
	if annotated && p.accept(":") {
		annotation = p.expression()
	}
	if p.accept("=") {
		value = p.expression()
	}
	return p.node(tree.Variable, start, name, annotation, value)
}
