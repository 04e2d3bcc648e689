package pysyntax

import "github.com/rolllint/rolllint/analyzers/internal/tree"

// How tightly operators bind, loosest first.
const (
	bindsOr = iota + 1
	bindsAnd
	bindsNot
	bindsComparison
	bindsBitOr
	bindsBitXor
	bindsBitAnd
	bindsShift
	bindsSum
	bindsProduct
	bindsSign
	bindsPower
)

// binding returns how tightly the token binds as a binary operator, or 0.
func (p *parser) binding() int {
	if p.token.kind != operator && p.token.kind != word {
		return 0
	}
	switch p.token.text {
	case "or":
		return bindsOr
	case "and":
		return bindsAnd
	case "==", "!=", "<", "<=", ">", ">=", "in", "not", "is":
		return bindsComparison
	case "|":
		return bindsBitOr
	case "^":
		return bindsBitXor
	case "&":
		return bindsBitAnd
	case "<<", ">>":
		return bindsShift
	case "+", "-":
		return bindsSum
	case "*", "/", "//", "%", "@":
		return bindsProduct
	case "**":
		return bindsPower
	case "~":
		if p.lexer.jinja {
			return bindsSum
		}
	}
	return 0
}

func (p *parser) atExpression() bool {
	switch p.token.kind {
	case number, stringStart:
		return true
	case word:
		return !p.reserved(p.token.text) || p.at("not") || p.at("lambda") || p.at("await")
	}
	return p.at("(") || p.at("[") || p.at("{") || p.at("-") || p.at("+") || p.at("~") || p.at("*") || p.at("...")
}

// expressions parses one expression, or a tuple without brackets.
func (p *parser) expressions() *tree.Node { return p.tuple(p.expression) }

// targets parses what "for" assigns to, which must not swallow the "in".
func (p *parser) targets() *tree.Node { return p.tuple(p.target) }

func (p *parser) target() *tree.Node { return p.binary(bindsBitOr) }

func (p *parser) tuple(item func() *tree.Node) *tree.Node {
	start := p.token.start
	first := item()
	if !p.at(",") {
		return first
	}
	items := []*tree.Node{first}
	for p.accept(",") && p.atExpression() {
		items = append(items, item())
	}
	return p.node(tree.List, start, "", items...)
}

func (p *parser) expression() *tree.Node {
	defer p.restore(p.depth)
	p.deeper()
	start := p.token.start
	switch {
	case p.lexer.jinja:
	case p.accept("lambda"):
		parameters := p.parameters(":")
		value := p.expression()
		body := p.node(tree.Block, value.Start, "", p.node(tree.Return, value.Start, "", value))
		return p.node(tree.Function, start, "", parameters, body)
	case p.accept("yield"):
		var value *tree.Node
		if p.accept("from") || p.atExpression() {
			value = p.expressions()
		}
		return p.node(tree.Other, start, "yield", value)
	}
	value := p.binary(bindsOr)
	switch {
	case value.Is(tree.Name) && p.accept(":="):
		return p.node(tree.Assign, start, "", value, p.expression())
	case !p.inPattern && p.accept("if"):
		value = p.choice(start, value)
	}
	if p.naming && p.accept("as") {
		return p.node(tree.Assign, start, "", p.target(), value)
	}
	return value
}

func (p *parser) choice(start int, value *tree.Node) *tree.Node {
	condition := p.binary(bindsOr)
	if p.lexer.jinja && !p.at("else") {
		return p.node(tree.Choice, start, "", condition, value, nil)
	}
	p.expect("else")
	return p.node(tree.Choice, start, "", condition, value, p.expression())
}

// binary parses operators that bind at least as tightly as loosest.
func (p *parser) binary(loosest int) *tree.Node {
	defer p.restore(p.depth)
	start := p.token.start
	left := p.unary()
	// compared is the right side of the last comparison, for "a < b < c".
	var compared *tree.Node
	for binds := p.binding(); binds >= loosest; binds = p.binding() {
		p.deeper()
		name := p.operatorName()
		right := p.binary(min(binds+1, bindsPower))
		if binds == bindsComparison && compared != nil {
			// Only a leaf is repeated: sharing more could make a walk exponential.
			again := &tree.Node{Kind: tree.Other, Start: compared.Start, End: compared.End}
			if len(compared.Kids) == 0 {
				*again = *compared
			}
			left = p.node(tree.Binary, start, "and", left, p.node(tree.Binary, compared.Start, name, again, right))
		} else {
			left = p.node(tree.Binary, start, name, left, right)
		}
		if binds == bindsComparison {
			compared = right
		}
	}
	return left
}

func (p *parser) operatorName() string {
	name := p.advance().text
	switch {
	case name == "not":
		p.expect("in")
		return "not in"
	case name == "is" && p.accept("not"):
		return "is not"
	}
	return name
}

func (p *parser) unary() *tree.Node {
	var binds int
	switch {
	case p.at("not"):
		binds = bindsNot
	case p.at("*"):
		binds = bindsBitOr
	case p.at("-"), p.at("+"), p.at("~"), p.at("await") && !p.lexer.jinja:
		binds = bindsSign
	default:
		return p.postfix()
	}
	defer p.restore(p.depth)
	p.deeper()
	sign := p.advance()
	operand := p.binary(binds)
	if sign.text == "await" {
		return operand
	}
	return p.node(tree.Unary, sign.start, sign.text, operand)
}

func (p *parser) postfix() *tree.Node {
	defer p.restore(p.depth)
	start := p.token.start
	value := p.atom()
	for {
		switch {
		case p.accept("."):
			value = p.attribute(start, value)
		case p.accept("("):
			value = p.call(start, value)
		case p.accept("["):
			key := p.subscript()
			value = p.node(tree.Index, start, "", value, key)
		case p.lexer.jinja && (p.at("|") || p.at("is")):
			name := p.operatorName()
			value = p.node(tree.Binary, start, name, value, p.filter(name != "|"))
		default:
			return value
		}
		p.deeper()
	}
}

func (p *parser) attribute(start int, value *tree.Node) *tree.Node {
	if p.token.kind == number {
		return p.node(tree.Index, start, "", value, p.atom())
	}
	return p.node(tree.Attribute, start, p.expectKind(word).text, value)
}

// filter parses a Jinja filter or test. A test may take one bare argument.
func (p *parser) filter(isTest bool) *tree.Node {
	start := p.token.start
	name := p.node(tree.Name, start, p.expectKind(word).text)
	for p.accept(".") {
		p.deeper()
		name = p.attribute(start, name)
	}
	switch {
	case p.accept("("):
		return p.call(start, name)
	case isTest && p.binding() == 0 && p.atExpression():
		p.deeper()
		return p.node(tree.Call, start, "", name, p.postfix())
	}
	return name
}
