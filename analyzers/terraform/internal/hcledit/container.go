package hcledit

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/rolllint/rolllint/analyzers/terraform/internal/module"
)

// segment is one step of a path: a nested block, or else an argument, a key or an index.
type segment struct {
	name    string
	isBlock bool
	// repeated marks one of a list of blocks, which is never made up.
	repeated bool
	index    int
}

func block(name string) segment { return segment{name: name, isBlock: true} }

func keys(names ...string) []segment {
	path := make([]segment, len(names))
	for i, name := range names {
		path[i].name = name
	}
	return path
}

// container is a block's body, an object or a tuple, between the offsets of its brackets.
type container struct {
	open, close       int
	isObject, isTuple bool
	entries           []entry
}

// entry has a block or a value. Its name is "" if that is computed.
type entry struct {
	name       string
	start, end int
	block      *hclsyntax.Block
	value      hclsyntax.Expression
}

func ofBlock(b *hclsyntax.Block) *container {
	c := &container{open: b.OpenBraceRange.Start.Byte, close: b.CloseBraceRange.Start.Byte}
	for name, attribute := range b.Body.Attributes {
		c.entries = append(c.entries, entry{name: name, start: attribute.SrcRange.Start.Byte, end: attribute.SrcRange.End.Byte, value: attribute.Expr})
	}
	for _, nested := range b.Body.Blocks {
		c.entries = append(c.entries, entry{name: module.BlockType(nested), start: nested.Range().Start.Byte, end: nested.Range().End.Byte, block: nested})
	}
	slices.SortFunc(c.entries, func(a, b entry) int { return cmp.Compare(a.start, b.start) })
	return c
}

// ofExpression returns nil unless the expression spells out its entries.
func ofExpression(expression hclsyntax.Expression) *container {
	c := &container{open: expression.Range().Start.Byte, close: expression.Range().End.Byte - 1}
	add := func(name string, first, value hclsyntax.Expression) {
		c.entries = append(c.entries, entry{name: name, start: first.Range().Start.Byte, end: value.Range().End.Byte, value: value})
	}
	switch e := expression.(type) {
	case *hclsyntax.ObjectConsExpr:
		c.isObject = true
		for _, item := range e.Items {
			add(module.KeyName(item.KeyExpr), item.KeyExpr, item.ValueExpr)
		}
	case *hclsyntax.TupleConsExpr:
		c.isTuple = true
		for i, element := range e.Exprs {
			add(strconv.Itoa(i), element, element)
		}
	default:
		return nil
	}
	return c
}

func (e *entry) inside() *container {
	if e.block != nil {
		return ofBlock(e.block)
	}
	return ofExpression(e.value)
}

// find returns the entry that a segment names, or nil if it may be added. sure is
// false if a dynamic block or a computed key may be the one.
func (c *container) find(s segment) (found *entry, sure bool) {
	var matching []*entry
	for i, candidate := range c.entries {
		if candidate.name == "" || candidate.name == s.name && candidate.block != nil && candidate.block.Type == "dynamic" {
			return nil, false
		}
		if candidate.name == s.name {
			matching = append(matching, &c.entries[i])
		}
	}
	if 0 <= s.index && s.index < len(matching) {
		return matching[s.index], true
	}
	return nil, !c.isTuple
}
