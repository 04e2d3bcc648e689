package module

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// BlockType returns the type of a nested block, or of those that a dynamic block makes.
func BlockType(block *hclsyntax.Block) string {
	if block.Type == "dynamic" && len(block.Labels) == 1 {
		return block.Labels[0]
	}
	return block.Type
}

// Blocks returns the nested blocks of a type, dynamic ones among them.
func Blocks(body *hclsyntax.Body, blockType string) []*hclsyntax.Block {
	var blocks []*hclsyntax.Block
	for _, block := range body.Blocks {
		if BlockType(block) == blockType {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// Literal returns an argument that is a constant string, and "" for any other.
func Literal(body *hclsyntax.Body, name string) string {
	if attribute := body.Attributes[name]; attribute != nil {
		return constant(attribute.Expr)
	}
	return ""
}

// Item returns the value that an object expression gives to a constant key, or nil.
func Item(object *hclsyntax.ObjectConsExpr, key string) hclsyntax.Expression {
	for _, item := range slices.Backward(object.Items) {
		if KeyName(item.KeyExpr) == key {
			return item.ValueExpr
		}
	}
	return nil
}

// KeyName returns a key of an object expression, or "" if it is computed.
func KeyName(key hclsyntax.Expression) string {
	if wrapper, ok := key.(*hclsyntax.ObjectConsKeyExpr); ok {
		if name := hcl.ExprAsKeyword(wrapper.Wrapped); name != "" && !wrapper.ForceNonLiteral {
			return name
		}
		key = wrapper.Wrapped
	}
	return constant(key)
}

func constant(expression hclsyntax.Expression) string {
	switch e := expression.(type) {
	case *hclsyntax.TemplateExpr:
		if len(e.Parts) == 1 {
			return constant(e.Parts[0])
		}
	case *hclsyntax.LiteralValueExpr:
		if e.Val.Type() == cty.String && e.Val.IsKnown() {
			return e.Val.AsString()
		}
	}
	return ""
}

// Attributes returns the arguments of a body in written order.
func Attributes(body *hclsyntax.Body) []*hclsyntax.Attribute {
	attributes := make([]*hclsyntax.Attribute, 0, len(body.Attributes))
	for _, attribute := range body.Attributes {
		attributes = append(attributes, attribute)
	}
	slices.SortFunc(attributes, func(a, b *hclsyntax.Attribute) int {
		return cmp.Or(cmp.Compare(a.SrcRange.Start.Byte, b.SrcRange.Start.Byte), cmp.Compare(a.Name, b.Name))
	})
	return attributes
}
