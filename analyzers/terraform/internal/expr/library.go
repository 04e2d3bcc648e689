package expr

import (
	"math/big"
	"net/netip"
	"slices"

	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/rolllint/rolllint/analyzers/terraform/internal/value"
	"github.com/rolllint/rolllint/internal/model"
)

// libraryFunctions need all of their arguments to be known.
func libraryFunctions() map[string]builtin {
	return map[string]builtin{
		"abs":             library(stdlib.AbsoluteFunc),
		"alltrue":         fold(model.Yes, model.Truth.And),
		"anytrue":         fold(model.No, model.Truth.Or),
		"ceil":            library(stdlib.CeilFunc),
		"chunklist":       library(stdlib.ChunklistFunc),
		"cidrhost":        {2, cidrHost},
		"cidrsubnet":      {3, cidrSubnet},
		"csvdecode":       library(stdlib.CSVDecodeFunc),
		"floor":           library(stdlib.FloorFunc),
		"formatdate":      library(stdlib.FormatDateFunc),
		"index":           {2, indexOf},
		"log":             library(stdlib.LogFunc),
		"lower":           library(stdlib.LowerFunc),
		"max":             library(stdlib.MaxFunc),
		"min":             library(stdlib.MinFunc),
		"parseint":        library(stdlib.ParseIntFunc),
		"pow":             library(stdlib.PowFunc),
		"range":           library(stdlib.RangeFunc),
		"regex":           library(stdlib.RegexFunc),
		"regexall":        library(stdlib.RegexAllFunc),
		"setintersection": setOperation(stdlib.SetIntersectionFunc),
		"setsubtract":     setOperation(stdlib.SetSubtractFunc),
		"setunion":        setOperation(stdlib.SetUnionFunc),
		"signum":          library(stdlib.SignumFunc),
		"sort":            library(stdlib.SortFunc),
		"strrev":          library(stdlib.ReverseFunc),
		"substr":          library(stdlib.SubstrFunc),
		"sum":             {1, sum},
		"timeadd":         library(stdlib.TimeAddFunc),
		"title":           library(stdlib.TitleFunc),
		"transpose":       {1, transpose},
		"trim":            library(stdlib.TrimFunc),
		"trimprefix":      library(stdlib.TrimPrefixFunc),
		"trimsuffix":      library(stdlib.TrimSuffixFunc),
		"upper":           library(stdlib.UpperFunc),
	}
}

// setOperation does not take a failure at its word: an empty set has lost the
// type of its elements here, which cty needs.
func setOperation(f function.Function) builtin {
	operation := library(f)
	return builtin{operation.arity, func(c call) *value.Value {
		if result := operation.run(c); result != nil && !failed(result) {
			return result
		}
		return nil
	}}
}

func fold(start model.Truth, combine func(a, b model.Truth) model.Truth) builtin {
	return builtin{1, func(c call) *value.Value {
		result := start
		if !c.args[0].Complete() {
			result = model.Maybe
		}
		for _, element := range c.args[0].Elements {
			result = combine(result, element.Truth())
		}
		if result == model.Maybe {
			return nil
		}
		return value.OfBool(result == model.Yes)
	}}
}

func indexOf(c call) *value.Value {
	if !c.known() {
		return nil
	}
	at := slices.IndexFunc(c.args[0].Elements, func(element *value.Value) bool { return value.Equal(element, c.args[1]) == model.Yes })
	if at < 0 {
		return value.Failure()
	}
	return value.OfInt(at)
}

func sum(c call) *value.Value {
	if !c.known() {
		return nil
	}
	if len(c.args[0].Elements) == 0 {
		return value.Failure()
	}
	total := value.OfInt(0)
	for _, element := range c.args[0].Elements {
		total = apply(stdlib.AddFunc, []*value.Value{total, element})
	}
	return total
}

func transpose(c call) *value.Value {
	if !c.known() {
		return nil
	}
	var keys, elements []*value.Value
	for _, field := range c.args[0].Fields {
		for _, element := range field.Value.Elements {
			keys, elements = append(keys, element), append(elements, value.OfText(field.Key))
		}
	}
	return mapOf(keys, elements, true)
}

func cidrHost(c call) *value.Value {
	network, err := netip.ParsePrefix(string(c.args[0].Text))
	number, known := c.args[1].Int()
	if err != nil || !known || number < 0 {
		return nil
	}
	if address, ok := offset(network, big.NewInt(int64(number))); ok {
		return value.OfText(address.String())
	}
	return value.Failure()
}

func cidrSubnet(c call) *value.Value {
	network, err := netip.ParsePrefix(string(c.args[0].Text))
	more, bitsKnown := c.args[1].Int()
	number, numberKnown := c.args[2].Int()
	if err != nil || !bitsKnown || !numberKnown {
		return nil
	}
	hostBits := network.Addr().BitLen() - network.Bits()
	if more < 0 || more > hostBits || number < 0 {
		return value.Failure()
	}
	if address, ok := offset(network, new(big.Int).Lsh(big.NewInt(int64(number)), uint(hostBits-more))); ok {
		return value.OfText(netip.PrefixFrom(address, network.Bits()+more).String())
	}
	return value.Failure()
}

// offset returns the address that lies at a distance from the start of a network.
func offset(network netip.Prefix, distance *big.Int) (netip.Addr, bool) {
	if distance.BitLen() > network.Addr().BitLen()-network.Bits() {
		return netip.Addr{}, false
	}
	bytes := network.Masked().Addr().AsSlice()
	return netip.AddrFromSlice(distance.Or(distance, new(big.Int).SetBytes(bytes)).FillBytes(bytes))
}
