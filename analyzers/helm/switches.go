package helm

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rolllint/rolllint/analyzers/helm/internal/render"
	"github.com/rolllint/rolllint/analyzers/helm/internal/values"
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/source"
)

// The budget of a chart's switches. The size counts its templates once for each rendering.
const (
	maxSwitchRenderings = 12
	maxSwitchesSize     = 2 << 20
	// A chart that is known to fail gets more, to find the switches that matter.
	maxHalvings     = 24
	maxHalvingsSize = 8 << 20
)

const mostSwitchesShown = 5

// explorer renders a chart with some of its switches on, to find the faults behind them.
type explorer struct {
	*release
	// off are the dotted paths of the switches that the defaults turn off.
	off      []string
	budget   int
	halvings int
	tried    map[string]bool
	reported map[source.Span]bool
}

// trySwitches returns the failures that no value could cure, and that are not yet reported.
//
// One rendering with every switch on shows that most charts have none. Only the switches
// of a template that fails then, or of a branch that is still not taken, are tried one by one.
func (r *release) trySwitches(reported map[source.Span]bool) []model.Gap {
	e := &explorer{release: r, off: switchesOff(r.loaded.Defaults, ""), tried: map[string]bool{}, reported: reported}
	e.budget = min(maxSwitchRenderings, maxSwitchesSize/max(r.loaded.TemplateSize(), 1))
	e.halvings = min(maxHalvings, maxHalvingsSize/max(r.loaded.TemplateSize(), 1))
	if len(e.off) == 0 || e.budget < 2 {
		return nil
	}
	result, failures := e.try(e.off)
	if len(e.off) == 1 {
		return e.keep(failures)
	}
	byDefault, _ := r.run()
	var found []model.Gap
	for _, failure := range failures {
		found = append(found, e.narrow(failure, result)...)
	}
	for _, name := range e.suspects(byDefault, result) {
		_, more := e.try(e.withParents(name))
		found = append(found, e.keep(more)...)
	}
	return found
}

// switchesOff passes over the values of packed and fetched subcharts.
func switchesOff(values *model.Value, prefix string) []string {
	var off []string
	for _, field := range values.Fields() {
		switch file := field.Span.File; {
		case strings.ContainsAny(field.Key, `.,=[\`):
		case field.Key == render.SwitchKey && field.Type == model.Bool && field.Text == "false":
			if file != nil && path.Base(file.Path) == "values.yaml" && !source.Fetched(file.Path) {
				off = append(off, prefix+field.Key)
			}
		default:
			off = append(off, switchesOff(field, prefix+field.Key+".")...)
		}
	}
	return off
}

// try returns nothing for a set that it has seen, or once the budget is spent.
func (e *explorer) try(switches []string) (*render.Result, []model.Gap) {
	set := turnedOn(switches)
	if e.budget == 0 || e.tried[set] || len(switches) == 0 {
		return nil, nil
	}
	e.budget, e.tried[set] = e.budget-1, true
	return e.renderWith(switches)
}

func turnedOn(switches []string) string { return strings.Join(switches, "=true,") + "=true" }

func flagFor(switches []string) string {
	if more := len(switches) - mostSwitchesShown; more > 1 {
		return fmt.Sprintf("--set %s and %d more switches", turnedOn(switches[:mostSwitchesShown]), more)
	}
	return "--set " + turnedOn(switches)
}

func (e *explorer) renderWith(switches []string) (*render.Result, []model.Gap) {
	given := &values.Given{}
	_ = given.Set(model.Text(turnedOn(switches)), false, source.Span{}) // The keys hold none of the syntax of --set.
	result := e.in.renderOnce(e.loaded, e.request(given))
	reader := e.reader(result, values.Merge(e.loaded.Defaults, given.Tree))
	report := &reporter{release: e.release, values: reader.Values}
	var failures []model.Gap
	add := func(fault render.Fault, span source.Span) {
		if fault.Incurable && !e.reported[span] && e.loaded.Files[fault.Place.File].IsOwn() && report.isCertain(fault) {
			gap := report.failure(fault, span)
			gap.Failure.Switch, failures = flagFor(switches), append(failures, gap)
		}
	}
	for _, fault := range result.Faults {
		add(fault, reader.Locate(fault.Place))
	}
	for _, output := range result.Outputs {
		// Helm stops at a refusal, and never prints what follows it.
		if flaw := reader.Flaw(output); flaw != nil && (flaw.Class != model.FaultNoKind || !refusesIn(result, flaw.Place.File)) {
			add(flaw.Fault, flaw.Span)
		}
	}
	return result, failures
}

func refusesIn(result *render.Result, file int) bool {
	return slices.ContainsFunc(result.Faults, func(fault render.Fault) bool { return fault.Kind == render.Refused && fault.Place.File == file })
}

func (e *explorer) keep(failures []model.Gap) []model.Gap {
	for _, failure := range failures {
		e.reported[failure.Span] = true
	}
	return failures
}

// narrow looks for few switches that show a failure: the nearest and the first that its
// template reads, alone and together, and then all of its own. Failing that, it halves the chart's.
func (e *explorer) narrow(failure model.Gap, result *render.Result) []model.Gap {
	inFile := func(branch render.Branch) bool { return e.loaded.Files[branch.Place.File].Source == failure.Span.File }
	read := e.readIn(result, inFile, failure.Span.Start)
	var sets [][]string
	if len(read) > 0 {
		first := e.readIn(result, inFile, len(failure.Span.File.Text))
		nearest, outermost := read[0], first[len(first)-1]
		sets = [][]string{{nearest}, {outermost}, {nearest, outermost}, read}
	}
	var found []model.Gap
	for _, set := range sets {
		if !e.reported[failure.Span] {
			_, more := e.try(e.withParents(set...))
			found = append(found, e.keep(more)...)
		}
	}
	if !e.reported[failure.Span] {
		found = append(found, e.keep([]model.Gap{e.halve(failure)})...)
	}
	return found
}

// halve turns off ever smaller runs of the chart's switches, as long as the failure still shows.
func (e *explorer) halve(failure model.Gap) model.Gap {
	on := e.off
	for size := len(on); size > 1; {
		size = (size + 1) / 2
		for start := 0; start < len(on) && size < len(on) && e.halvings > 0; e.halvings-- {
			rest := slices.Concat(on[:start], on[min(start+size, len(on)):])
			_, failures := e.renderWith(rest)
			if at := slices.IndexFunc(failures, func(other model.Gap) bool { return other.Span == failure.Span }); at >= 0 {
				on, failure = rest, failures[at]
			} else {
				start += size
			}
		}
	}
	return failure
}

// readIn returns the switches of some branches, those that come last before an offset first.
func (e *explorer) readIn(result *render.Result, picks func(render.Branch) bool, before int) []string {
	branches := slices.DeleteFunc(slices.Clone(result.Branches), func(branch render.Branch) bool { return !picks(branch) })
	slices.SortStableFunc(branches, func(a, b render.Branch) int {
		return cmp.Compare(uint(before-a.Place.Start), uint(before-b.Place.Start))
	})
	var names []string
	for _, branch := range branches {
		for _, name := range branch.Switches {
			if slices.Contains(e.off, name) && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// suspects returns the switches that may show more alone than together: another one
// kept their branch from being taken or reached.
func (e *explorer) suspects(byDefault, allOn *render.Result) []string {
	taken, reached := map[render.Place]bool{}, map[render.Place]bool{}
	for _, branch := range allOn.Branches {
		reached[branch.Place] = true
	}
	for _, branch := range slices.Concat(byDefault.Branches, allOn.Branches) {
		taken[branch.Place] = taken[branch.Place] || branch.Taken
	}
	both := &render.Result{Branches: slices.Concat(allOn.Branches, byDefault.Branches)}
	return e.readIn(both, func(branch render.Branch) bool {
		return !taken[branch.Place] && (len(branch.Switches) > 1 || !reached[branch.Place])
	}, 0)
}

// withParents adds the switches above some others, without which those do nothing.
func (e *explorer) withParents(names ...string) []string {
	return slices.DeleteFunc(slices.Clone(e.off), func(other string) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, strings.TrimSuffix(other, render.SwitchKey)) })
	})
}
