package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rolllint/rolllint/internal/facts"
	"github.com/rolllint/rolllint/internal/finding"
	"github.com/rolllint/rolllint/internal/lint"
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/overview"
)

// viewFlags are the flags of the commands that show facts and judge nothing.
type viewFlags struct {
	inputFlags
	format, file string
	all          bool
}

func (f *viewFlags) register(cmd *cobra.Command, formats ...string) {
	choiceFlag(cmd, &f.format, "format", "write in this `FORMAT`", formats...)
	cmd.Flags().StringVarP(&f.file, "output", "o", "", "write to this `FILE`")
	cmd.Flags().BoolVar(&f.all, "all", false, "do not shorten long lists")
	f.inputFlags.register(cmd)
}

// analyze reads the paths, and names the input that is missing from the view.
func analyze(cmd *cobra.Command, request lint.Request) ([]*lint.Analysis, error) {
	analyses, err := lint.Analyze(cmd.Context(), request)
	for _, a := range analyses {
		for _, problem := range a.Problems {
			tell(cmd, "left out "+problem.Span.String()+": "+problem.Cause)
		}
	}
	return analyses, err
}

// selectedUnits returns the units that have a part in the named paths.
func selectedUnits(analyses ...*lint.Analysis) []*facts.Unit {
	var units []*facts.Unit
	for _, a := range analyses {
		for _, unit := range a.Units {
			if a.Scope.Selects(unit.Path) || slices.ContainsFunc(unit.Steps, func(step *model.Step) bool { return selectsStep(a, step) }) {
				units = append(units, a.Project.Index(unit))
			}
		}
	}
	return units
}

func selectsStep(a *lint.Analysis, step *model.Step) bool {
	return !step.Span.IsZero() && a.Scope.Selects(step.Span.File.Path) || slices.ContainsFunc(step.Objects, func(object *model.Object) bool {
		return !object.Span.IsZero() && a.Scope.Selects(object.Span.File.Path)
	})
}

type waitsCommand struct {
	viewFlags
	withFindings bool
}

func newWaitsCommand() *cobra.Command {
	c := &waitsCommand{}
	cmd := &cobra.Command{
		Use:   "waits [flags] [PATH...]",
		Short: "Show who waits for what, how long, and what passing proves",
		Example: `  rolllint waits infra
  rolllint waits --format mermaid --with-findings`,
		RunE: c.run,
	}
	cmd.Flags().BoolVar(&c.withFindings, "with-findings", false, "show only the units that have an error or a warning")
	c.register(cmd, "text", "json", "mermaid")
	return cmd
}

func (c *waitsCommand) run(cmd *cobra.Command, paths []string) error {
	request, err := c.request(cmd, paths)
	if err != nil {
		return err
	}
	analyses, err := analyze(cmd, request)
	if err != nil {
		return err
	}
	units := selectedUnits(analyses...)
	if c.withFindings {
		result, err := lint.Judge(cmd.Context(), request, analyses)
		if err != nil {
			return err
		}
		faulty := faultyUnits(result.Findings)
		units = slices.DeleteFunc(units, func(u *facts.Unit) bool { return !faulty[u.Name()] })
	}
	var deploys []*overview.Deploy
	for _, u := range units {
		if deploy := overview.Waits(u); deploy != nil {
			deploys = append(deploys, deploy)
		}
	}
	var content []byte
	switch c.format {
	case "json":
		content, err = overview.WaitsJSON(deploys)
	case "mermaid":
		content = overview.WaitsMermaid(deploys, c.all)
	default:
		content = overview.WaitsText(deploys, c.all)
	}
	if err != nil {
		return err
	}
	return send(cmd, c.file, content)
}

func faultyUnits(findings []finding.Finding) map[string]bool {
	faulty := map[string]bool{}
	for _, f := range findings {
		for _, route := range f.Units {
			name, _, _ := strings.Cut(route, " > ")
			faulty[name] = faulty[name] || f.Severity >= finding.Warning
		}
	}
	return faulty
}
