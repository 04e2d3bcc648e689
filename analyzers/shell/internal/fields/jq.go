package fields

import (
	"slices"
	"strings"

	"github.com/itchyny/gojq"

	"github.com/rolllint/rolllint/analyzers/shell/internal/value"
	"github.com/rolllint/rolllint/internal/model"
)

// JQ returns what a program prints of its input. Variables are named with their "$".
func JQ(input, text value.Value, variables map[string]value.Value) value.Value {
	if len(text.Text) > maxProgram || !input.FromCluster() {
		return value.Unknown()
	}
	query, err := gojq.Parse(text.String())
	if err != nil {
		return value.Unknown()
	}
	return jq{program{text}, variables}.query(input.Trim(value.Blanks), query)
}

type jq struct {
	program
	variables map[string]value.Value
}

func (j jq) query(in value.Value, query *gojq.Query) value.Value {
	switch {
	case query == nil:
		return in
	case query.Term != nil:
		return j.term(in, query.Term)
	}
	left := j.query(in, query.Left)
	if len(query.Patterns) > 0 {
		j.variables[query.Patterns[0].Name] = left
		return j.query(in, query.Right)
	}
	if query.Op == gojq.OpPipe {
		return j.query(left, query.Right)
	}
	right := j.query(in, query.Right)
	switch query.Op {
	case gojq.OpComma:
		return value.Join([]value.Value{left, right}, "\n")
	case gojq.OpAlt:
		return left.OrElse(right)
	case gojq.OpAnd:
		return truth(value.All(j.holds(left), j.holds(right)), left, right)
	case gojq.OpOr:
		return truth(value.Any(j.holds(left), j.holds(right)), left, right)
	case gojq.OpAdd:
		return value.Concat(left, right)
	case gojq.OpEq, gojq.OpNe, gojq.OpGt, gojq.OpLt, gojq.OpGe, gojq.OpLe:
		return truth(j.compare(query.Op.String(), left, right), left, right)
	default:
		return value.Derived(left, right)
	}
}

func (j jq) term(in value.Value, term *gojq.Term) value.Value {
	out := j.head(in, term)
	for _, suffix := range term.SuffixList {
		if suffix.Iter {
			out = j.elements(out)
		} else if suffix.Index != nil {
			out = j.index(in, out, suffix.Index)
		}
	}
	return out
}

func (j jq) head(in value.Value, term *gojq.Term) value.Value {
	switch term.Type {
	case gojq.TermTypeIdentity:
		return in
	case gojq.TermTypeIndex:
		return j.index(in, in, term.Index)
	case gojq.TermTypeNull:
		return value.Value{}
	case gojq.TermTypeTrue:
		return value.Of("true")
	case gojq.TermTypeFalse:
		return value.Of("false")
	case gojq.TermTypeNumber:
		return value.Of(model.Text(term.Number))
	case gojq.TermTypeUnary:
		return value.Concat(value.Of(model.Text(term.Unary.Op.String())), j.term(in, term.Unary.Term))
	case gojq.TermTypeString:
		return j.text(in, term.Str)
	case gojq.TermTypeFormat:
		return value.Join(in.Split("\n"), "\t")
	case gojq.TermTypeQuery:
		return j.query(in, term.Query)
	case gojq.TermTypeArray:
		return j.query(in, term.Array.Query)
	case gojq.TermTypeTry:
		return j.query(in, term.Try.Body)
	case gojq.TermTypeIf:
		return j.choose(in, term.If.Cond, term.If.Then, term.If.Elif, term.If.Else)
	case gojq.TermTypeFunc:
		return j.call(in, term.Func)
	default:
		return value.Unknown()
	}
}

func (j jq) choose(in value.Value, test, then *gojq.Query, others []*gojq.IfElif, otherwise *gojq.Query) value.Value {
	var rest value.Value
	if len(others) > 0 {
		rest = j.choose(in, others[0].Cond, others[0].Then, others[1:], otherwise)
	} else {
		rest = j.query(in, otherwise)
	}
	return value.Either(value.When(j.holds(j.query(in, test))), j.query(in, then), rest)
}

// elements iterates. A list that the program built is held as its element, so
// only a list of the object itself has a level to go down.
func (j jq) elements(list value.Value) value.Value {
	if !isList(list) {
		return list
	}
	return j.descend(list, anyElement)
}

func isList(v value.Value) bool {
	reads := v.Reads()
	if len(reads) != 1 || len(reads[0].Path) == 0 || v.Summary {
		return false
	}
	path := reads[0].Path
	last := path[len(path)-1]
	return slices.Contains([]string{"history", "source", "env", "ingress"}, last) || strings.HasSuffix(last, "s") && last != "status" && !strings.HasSuffix(last, "eplicas")
}

func (j jq) index(in, of value.Value, index *gojq.Index) value.Value {
	switch {
	case index.Name != "":
		return j.descend(of, index.Name)
	case index.Str != nil:
		return j.descend(of, j.text(in, index.Str).String())
	case index.IsSlice:
		return of
	}
	key := j.query(in, index.Start)
	if _, numeric := key.Int(); numeric && !isList(of) {
		return of
	}
	return j.descend(of, key.String())
}

func (j jq) text(in value.Value, text *gojq.String) value.Value {
	parts := []value.Value{value.Of(model.Text(text.Str))}
	for _, query := range text.Queries {
		parts = append(parts, j.query(in, query))
	}
	return value.Concat(parts...)
}

func (j jq) call(in value.Value, function *gojq.Func) value.Value {
	if variable, found := j.variables[function.Name]; found {
		return variable
	}
	if len(function.Args) > 0 {
		return j.callWith(in, function.Name, function.Args)
	}
	switch function.Name {
	case "length":
		return truth(j.holds(in), in)
	case "not":
		return truth(value.When(j.holds(in)).Not().When, in)
	case "first":
		if isList(in) {
			return j.descend(in, "0")
		}
		return in
	case "empty":
		return value.Value{}
	case "all", "any", "last", "tostring", "tonumber", "unique", "sort", "values", "flatten", "add", "min", "max", "ascii_downcase":
		return in
	}
	if strings.HasPrefix(function.Name, "$") || function.Name == "env" {
		return value.Unknown()
	}
	return value.Derived(in)
}

func (j jq) callWith(in value.Value, name string, args []*gojq.Query) value.Value {
	switch name {
	case "select":
		bare := in
		bare.Test = nil
		return narrow(in, j.holds(j.query(bare, args[0])))
	case "map":
		return j.query(j.elements(in), args[0])
	case "first", "last":
		return j.query(in, args[0])
	case "all", "any":
		elements := j.elements(in)
		if len(args) > 1 {
			elements = j.query(in, args[0])
		}
		kept := narrow(elements, j.holds(j.query(elements, args[len(args)-1])))
		return truth(j.holds(kept), kept)
	case "has":
		field := j.descend(in, j.query(in, args[0]).String())
		return truth(j.holds(field), field)
	case "contains", "test", "startswith", "endswith", "index", "match":
		return truth(value.Compare(model.OpContains, in, j.query(in, args[0]), j.Span()).When, in)
	case "join":
		return value.Join(in.Split("\n"), j.query(in, args[0]).Text)
	case "sort_by", "unique_by":
		return in
	}
	return value.Derived(in)
}
