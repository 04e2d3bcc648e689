package lint

import (
	"context"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/rolllint/rolllint/internal/plain"
	"github.com/rolllint/rolllint/internal/subjects"
)

// Inputs prints what rules get as input: a JSON document on each line. With
// names it prints only those subjects.
func Inputs(ctx context.Context, request Request, w io.Writer, names ...string) error {
	analyses, err := Analyze(ctx, request)
	if err != nil {
		return err
	}
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	for _, a := range analyses {
		for _, document := range documents(a) {
			if len(names) > 0 && !slices.Contains(names, document.Subject) {
				continue
			}
			content, err := ast.JSON(document.Input)
			if err != nil {
				return err
			}
			line.Reset()
			if err := encoder.Encode(content); err != nil {
				return err
			}
			if _, err := io.WriteString(w, plain.JSON(line.String())); err != nil {
				return err
			}
		}
	}
	return nil
}

func documents(a *Analysis) []subjects.Document {
	all := subjects.Problems(a.Problems)
	for _, unit := range a.Units {
		indexed := a.Project.Index(unit)
		for _, subject := range subjects.All() {
			if subject.Collect != nil {
				all = append(all, subject.Collect(indexed)...)
			}
		}
	}
	return all
}
