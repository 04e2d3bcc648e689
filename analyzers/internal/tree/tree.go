// Package tree is one small syntax tree for Python, Jinja expressions and Go. It
// keeps what decides where a value flows, so that one evaluator serves them all.
package tree

import (
	"strconv"
	"strings"
)

// Kind is the form of a node. Each constant says what Text and Kids hold.
type Kind string

// Expressions.
const (
	// Name, String and Number hold their value in Text. Escapes are decoded.
	Name   Kind = "name"
	String Kind = "string"
	Number Kind = "number"
	// Constant is "true", "false" or "null".
	Constant Kind = "constant"
	// Format joins its kids into one string.
	Format Kind = "format"
	// Attribute is the field Text of its one kid.
	Attribute Kind = "attribute"
	// Index has the kids value and key.
	Index Kind = "index"
	// Call has the function and then the arguments, of which some may be Keywords.
	Call Kind = "call"
	// Keyword gives its one kid the name Text.
	Keyword Kind = "keyword"
	// Unary and Binary hold the operator in Python's spelling: "not", "and", "==",
	// "not in", "is not", "+". A Unary "*" or "**" unpacks.
	Unary  Kind = "unary"
	Binary Kind = "binary"
	// Choice has a condition, the value if it holds, and the value if not.
	Choice Kind = "choice"
	// List is a list, tuple or set.
	List Kind = "list"
	// Map holds Pairs, each a key and a value. Text is a Go literal's type.
	Map  Kind = "map"
	Pair Kind = "pair"
	// Comprehension has the element, then a For with no body for each loop and a
	// bare expression for each filter.
	Comprehension Kind = "comprehension"
	// Function is named Text, if at all. Its kids are a List of Variables, a Block,
	// a List of decorators and a List of result types.
	Function Kind = "function"
	// Variable declares Text. Its kids are the type and the default value.
	Variable Kind = "variable"
	// Assign has the targets and then the value. Text is empty, or the operator of
	// an update such as "+=" without its "=".
	Assign Kind = "assign"
	// Other is anything else. Its kids are evaluated, and its value is unknown.
	Other Kind = "other"
)

// Statements. An expression is a statement too.
const (
	Block Kind = "block"
	// If has a condition, a Block, and a Block or an If for the other case.
	If Kind = "if"
	// While has a condition, a Block, and a Block that runs when the condition fails.
	While Kind = "while"
	// For has the target, the sequence, a Block, and a Block that runs at its end.
	For Kind = "for"
	// Try has a Block, a List of Blocks that handle errors, and the Blocks of
	// "else" and "finally".
	Try Kind = "try"
	// With has a List of contexts and a Block.
	With Kind = "with"
	// Class is named Text and has a Block.
	Class Kind = "class"
	// Import takes from the module Text a Keyword for each name: the local name,
	// with a Name for the original one.
	Import Kind = "import"
	// Return and Raise may have a value. Assert has a condition.
	Return Kind = "return"
	Raise  Kind = "raise"
	Assert Kind = "assert"
	// Break and Continue hold in Text how many more loops they leave, if any.
	Break    Kind = "break"
	Continue Kind = "continue"
)

// Node is an expression or a statement. A part that is not written is a nil kid.
type Node struct {
	Kind Kind
	Text string
	Kids []*Node
	// Start and End are byte offsets in the parsed text.
	Start, End int
}

// Kid returns a kid, or nil if there is none. It accepts a nil node.
func (n *Node) Kid(i int) *Node {
	if n == nil || i >= len(n.Kids) {
		return nil
	}
	return n.Kids[i]
}

// Is reports whether the node is there and of a kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// Walk visits the node and, wherever visit returns true, its kids.
func (n *Node) Walk(visit func(*Node) bool) {
	if n == nil || !visit(n) {
		return
	}
	for _, kid := range n.Kids {
		kid.Walk(visit)
	}
}

// String prints the tree in prefix form, as in `(call f 1 "a")`.
func (n *Node) String() string {
	switch {
	case n == nil:
		return "_"
	case n.Kind == String:
		return strconv.Quote(n.Text)
	case n.Kind == Name || n.Kind == Number || n.Kind == Constant:
		return n.Text
	}
	var parts []string
	if n.Kind != Unary && n.Kind != Binary {
		parts = append(parts, string(n.Kind))
	}
	if n.Text != "" {
		parts = append(parts, n.Text)
	}
	for _, kid := range n.Kids {
		parts = append(parts, kid.String())
	}
	return "(" + strings.Join(parts, " ") + ")"
}

// Error is the first place at which a text does not parse.
type Error struct {
	// Offset is a byte offset in the text.
	Offset int
	Cause  string
}

func (e *Error) Error() string { return e.Cause }
