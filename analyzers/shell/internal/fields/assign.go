package fields

import (
	"strconv"

	"github.com/itchyny/gojq"

	"github.com/rolllint/rolllint/analyzers/shell/internal/value"
	"github.com/rolllint/rolllint/internal/model"
)

// Assignment is one "path = value" of a yq program.
type Assignment struct {
	Path []Index
	Text model.Text
}

// Index is a key of a map, or else one or each element of a list.
type Index struct {
	Key      string
	Position int
	Each     bool
}

// Assignments returns those of a program that does nothing else, and nil for any other.
func Assignments(text value.Value, variable func(name string) value.Value) []Assignment {
	if len(text.Text) > maxProgram {
		return nil
	}
	query, err := gojq.Parse(text.String())
	if err != nil {
		return nil
	}
	var found []Assignment
	var visit func(*gojq.Query) bool
	visit = func(q *gojq.Query) bool {
		if q.Op == gojq.OpPipe {
			return len(q.Patterns) == 0 && visit(q.Left) && visit(q.Right)
		}
		if q.Op != gojq.OpAssign && q.Op != gojq.OpModify {
			return false
		}
		path, plain := pathOf(q.Left.Term)
		if plain {
			found = append(found, Assignment{Path: path, Text: assignedText(q.Right, variable)})
		}
		return plain
	}
	if !visit(query) {
		return nil
	}
	return found
}

func pathOf(term *gojq.Term) (path []Index, plain bool) {
	if term == nil || term.Type != gojq.TermTypeIndex {
		return nil, false
	}
	for _, suffix := range append([]*gojq.Suffix{{Index: term.Index}}, term.SuffixList...) {
		index, known := Index{Each: true}, suffix.Iter
		if suffix.Index != nil {
			index, known = indexOf(suffix.Index)
		}
		if !known {
			return nil, false
		}
		path = append(path, index)
	}
	return path, true
}

func indexOf(index *gojq.Index) (Index, bool) {
	key := index.Name
	if index.Str != nil {
		key = index.Str.Str
	} else if start := index.Start; start != nil && start.Term != nil && !index.IsSlice {
		if start.Term.Str == nil {
			position, err := strconv.Atoi(start.Term.Number)
			return Index{Position: position}, err == nil
		}
		key = start.Term.Str.Str
	}
	return Index{Key: key}, key != "" && model.Text(key).Known()
}

func assignedText(query *gojq.Query, variable func(name string) value.Value) model.Text {
	switch term := query.Term; {
	case term == nil || len(term.SuffixList) > 0:
	case term.Type == gojq.TermTypeString && len(term.Str.Queries) == 0:
		return model.Text(term.Str.Str)
	case term.Type == gojq.TermTypeNumber:
		return model.Text(term.Number)
	case term.Type == gojq.TermTypeFunc && len(term.Func.Args) == 1 && (term.Func.Name == "env" || term.Func.Name == "strenv"):
		return variable(term.Func.Args[0].String()).Text
	}
	return model.Hole("")
}
