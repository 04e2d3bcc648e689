package pysyntax

import "github.com/rolllint/rolllint/analyzers/internal/tree"

// compound returns nil if the line does not start a compound statement.
func (p *parser) compound() *tree.Node {
	start := p.token.start
	var decorators []*tree.Node
	for p.accept("@") {
		decorators = append(decorators, p.expression())
		p.expectKind(newline)
	}
	async := p.accept("async")
	switch {
	case p.accept("def"):
		return p.function(start, decorators)
	case p.accept("class"):
		return p.class(start)
	case decorators != nil:
		p.unexpected("a function or a class")
	case p.accept("for"):
		targets := p.targets()
		p.expect("in")
		return p.node(tree.For, start, "", targets, p.expressions(), p.suite(), p.clause("else"))
	case p.accept("with"):
		return p.with(start)
	case async:
		p.unexpected(`"def", "for" or "with"`)
	case p.accept("if"):
		return p.branches(start)
	case p.accept("while"):
		return p.node(tree.While, start, "", p.expression(), p.suite(), p.clause("else"))
	case p.accept("try"):
		return p.try(start)
	case p.atMatch():
		return p.match(start)
	}
	return nil
}

// suite parses a colon and the block after it.
func (p *parser) suite() *tree.Node {
	defer p.restore(p.depth)
	p.deeper()
	p.expect(":")
	if p.token.kind != newline {
		start := p.token.start
		line := p.simpleLine()
		return p.node(tree.Block, start, "", line...)
	}
	p.advance()
	p.expectKind(indent)
	block := p.statements(dedent)
	p.advance()
	return block
}

func (p *parser) clause(keyword string) *tree.Node {
	if !p.accept(keyword) {
		return nil
	}
	return p.suite()
}

func (p *parser) branches(start int) *tree.Node {
	defer p.restore(p.depth)
	p.deeper()
	condition, body := p.expression(), p.suite()
	if next := p.token.start; p.accept("elif") {
		return p.node(tree.If, start, "", condition, body, p.branches(next))
	}
	return p.node(tree.If, start, "", condition, body, p.clause("else"))
}

func (p *parser) function(start int, decorators []*tree.Node) *tree.Node {
	decorated := p.node(tree.List, start, "", decorators...)
	name := p.identifier()
	p.typeParameters()
	p.expect("(")
	parameters := p.parameters(")")
	var results *tree.Node
	if p.accept("->") {
		result := p.expression()
		results = p.node(tree.List, result.Start, "", result)
	}
	return p.node(tree.Function, start, name, parameters, p.suite(), decorated, results)
}

func (p *parser) class(start int) *tree.Node {
	name := p.identifier()
	p.typeParameters()
	if p.accept("(") {
		p.until(")", p.argument)
	}
	return p.node(tree.Class, start, name, p.suite())
}

func (p *parser) typeParameters() {
	if p.accept("[") {
		p.parameters("]")
	}
}

func (p *parser) with(start int) *tree.Node {
	p.naming = true
	contexts := p.expressions()
	p.naming = false
	if !contexts.Is(tree.List) {
		contexts = p.node(tree.List, contexts.Start, "", contexts)
	}
	return p.node(tree.With, start, "", contexts, p.suite())
}

func (p *parser) try(start int) *tree.Node {
	body := p.suite()
	if !p.at("except") && !p.at("finally") {
		p.unexpected(`"except" or "finally"`)
	}
	first := p.token.start
	var handlers []*tree.Node
	for p.accept("except") {
		p.accept("*")
		p.optionalValue()
		if p.accept("as") {
			p.identifier()
		}
		handlers = append(handlers, p.suite())
	}
	return p.node(tree.Try, start, "", body, p.node(tree.List, first, "", handlers...), p.clause("else"), p.clause("finally"))
}

// atMatch tells the keyword from a name: no simple statement ends in a colon.
func (p *parser) atMatch() bool {
	line := p.lexer.ahead()
	return p.at("match") && len(line) > 2 && line[len(line)-2].is(":")
}

// match becomes an assignment of the subject and a chain of Ifs.
func (p *parser) match(start int) *tree.Node {
	defer p.restore(p.depth)
	p.advance()
	subject := p.expressions()
	p.expect(":")
	p.expectKind(newline)
	p.expectKind(indent)
	// No identifier has this name.
	variable := &tree.Node{Kind: tree.Name, Text: "match subject", Start: subject.Start, End: subject.End}
	assign := p.node(tree.Assign, subject.Start, "", variable, subject)
	cases := p.cases(variable)
	p.advance()
	return p.node(tree.Block, start, "", assign, cases)
}

func (p *parser) cases(subject *tree.Node) *tree.Node {
	p.deeper()
	start := p.token.start
	p.expect("case")
	p.naming, p.inPattern = true, true
	condition := patternTest(subject, p.expressions())
	p.naming, p.inPattern = false, false
	if p.accept("if") {
		condition = p.node(tree.Binary, condition.Start, "and", condition, p.expression())
	}
	body := p.suite()
	var rest *tree.Node
	if p.token.kind != dedent {
		rest = p.cases(subject)
	}
	return p.node(tree.If, start, "", condition, body, rest)
}

// patternTest spells the patterns that compare values as comparisons.
func patternTest(subject, pattern *tree.Node) *tree.Node {
	test := &tree.Node{Kind: tree.Other, Text: "case", Kids: []*tree.Node{subject}, Start: pattern.Start, End: pattern.End}
	switch pattern.Kind {
	case tree.String, tree.Number, tree.Constant, tree.Attribute:
		test.Kind, test.Text, test.Kids = tree.Binary, "==", []*tree.Node{subject, pattern}
	case tree.Name:
		test.Kind, test.Text, test.Kids = tree.Constant, "true", nil
	case tree.Binary:
		test.Kind, test.Text = tree.Binary, "or"
		test.Kids = []*tree.Node{patternTest(subject, pattern.Kid(0)), patternTest(subject, pattern.Kid(1))}
	}
	return test
}
