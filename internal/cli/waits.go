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
	"github.com/rolllint/rolllint/internal/source"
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

// eachUnit visits every unit, with the test for its steps that have a part in the named paths.
func eachUnit(analyses []*lint.Analysis, visit func(*facts.Unit, func(*model.Step) bool)) {
	for _, a := range analyses {
		named := func(span source.Span) bool { return !span.IsZero() && a.Scope.Selects(span.File.Path) }
		namesObject := func(object *model.Object) bool { return object != nil && named(object.Span) }
		for _, unit := range a.Units {
			u, whole := a.Project.Index(unit), a.Scope.Selects(unit.Path)
			waitsForNamed := map[*model.Step]bool{}
			for _, await := range u.Awaits() {
				waitsForNamed[await.Step] = waitsForNamed[await.Step] || namesObject(await.Object)
			}
			visit(u, func(step *model.Step) bool {
				return whole || named(step.Span) || waitsForNamed[step] || slices.ContainsFunc(step.Objects, namesObject)
			})
		}
	}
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
	var deploys []*overview.Deploy
	eachUnit(analyses, func(u *facts.Unit, selects func(*model.Step) bool) {
		if deploy := overview.Waits(u, selects); deploy != nil {
			deploys = append(deploys, deploy)
		}
	})
	if c.withFindings {
		result, err := lint.Judge(cmd.Context(), request, analyses)
		if err != nil {
			return err
		}
		faulty := faultyUnits(result.Findings)
		deploys = slices.DeleteFunc(deploys, func(d *overview.Deploy) bool { return !faulty[d.Name] })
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
