// Package pysyntax parses Python up to 3.14, and the expressions of Jinja.
//
// It accepts all that Python does and a little more: Python 2's print statement,
// and what only Python's later checks refuse, such as assigning to a literal.
package pysyntax

import (
	"fmt"

	"github.com/rolllint/rolllint/analyzers/internal/tree"
)

// MaxDepth limits how deep brackets, blocks and chains of operators may nest.
// Python itself stops at 200 brackets and 100 blocks.
const MaxDepth = 1000

// Parse returns a module as a tree.Block. An error is an *tree.Error.
func Parse(text string) (*tree.Node, error) {
	return parse(text, false, func(p *parser) *tree.Node { return p.statements(endOfText) })
}

// ParseExpression parses one expression with Jinja's additions, which may span
// lines. An error is an *tree.Error.
//
// A filter, "a | f(b)", and a test, "a is not f", are each a tree.Binary whose
// right side is a name, a dotted name or a call. They bind tighter than any other
// operator. "a ~ b" is a tree.Binary, "a.0" a tree.Index, and "true", "false" and
// "none" are constants.
func ParseExpression(text string) (*tree.Node, error) {
	return parse(text, true, func(p *parser) *tree.Node {
		node := p.expressions()
		if p.token.kind != endOfText {
			p.unexpected("the end of the expression")
		}
		return node
	})
}

func parse(text string, jinja bool, rule func(*parser) *tree.Node) (node *tree.Node, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *tree.Error:
			node, err = nil, cause
		default:
			panic(cause)
		}
	}()
	p := &parser{lexer: lexer{text: text, jinja: jinja}}
	p.advance()
	return rule(p), nil
}

// fail unwinds to parse, which spares every rule of the grammar an error result.
func fail(offset int, format string, args ...any) {
	panic(&tree.Error{Offset: offset, Cause: fmt.Sprintf(format, args...)})
}

func checkDepth(depth, offset int) {
	if depth > MaxDepth {
		fail(offset, "the code nests deeper than the limit of %d levels", MaxDepth)
	}
}

type parser struct {
	lexer lexer
	token token
	// end is where the last token that had text ended.
	end   int
	depth int
	// naming allows "a as b" as an expression, and inPattern leaves "if" to the guard.
	naming, inPattern bool
}

func (p *parser) advance() token {
	previous := p.token
	if previous.text != "" {
		p.end = previous.start + len(previous.text)
	}
	p.token = p.lexer.next()
	return previous
}

// at reports whether the token is an operator or a word.
func (p *parser) at(text string) bool { return p.token.is(text) }

func (p *parser) accept(text string) bool {
	if !p.at(text) {
		return false
	}
	p.advance()
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected(fmt.Sprintf("%q", text))
	}
}

func (p *parser) expectKind(kind tokenKind) token {
	if p.token.kind != kind {
		p.unexpected(string(kind))
	}
	return p.advance()
}

func (p *parser) identifier() string {
	if p.reserved(p.token.text) {
		p.unexpected(string(word))
	}
	return p.expectKind(word).text
}

// unexpected quotes no literal, as one may hold a secret.
func (p *parser) unexpected(wanted string) {
	found := string(p.token.kind)
	if p.token.kind == operator || p.token.kind == word {
		found = fmt.Sprintf("%q", p.token.text)
	}
	fail(p.token.start, "expected %s, found %s", wanted, found)
}

// deeper adds a level. A rule that calls it defers restore.
func (p *parser) deeper() {
	p.depth++
	checkDepth(p.depth, p.token.start)
}

func (p *parser) restore(depth int) { p.depth = depth }

// node makes a node that ends with the last token taken.
func (p *parser) node(kind tree.Kind, start int, text string, kids ...*tree.Node) *tree.Node {
	return &tree.Node{Kind: kind, Text: text, Kids: kids, Start: start, End: max(start, p.end)}
}

// until parses items with commas between them, through the closing token.
func (p *parser) until(closing string, item func() *tree.Node) []*tree.Node {
	var items []*tree.Node
	for !p.at(closing) {
		items = append(items, item())
		if !p.accept(",") {
			break
		}
	}
	p.expect(closing)
	return items
}

func (p *parser) reserved(name string) bool {
	switch name {
	case "and", "else", "if", "in", "is", "not", "or":
		return true
	case "as", "assert", "async", "await", "break", "class", "continue", "def", "del", "elif", "except", "finally", "for",
		"from", "global", "import", "lambda", "nonlocal", "pass", "raise", "return", "try", "while", "with", "yield":
		return !p.lexer.jinja
	}
	return false
}
