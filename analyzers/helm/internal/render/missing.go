package render

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template/parse"

	"helm.sh/helm/v4/pkg/chart/common"
)

// missingHelpers returns a file that defines each helper which the templates call by name
// and none of them defines, so that a call costs the lines that it prints and not its whole template.
func (p *program) missingHelpers() *common.File {
	known := map[string]bool{}
	for _, name := range p.defined {
		known[name] = true
	}
	var text strings.Builder
	for _, s := range p.sites {
		for _, name := range s.templates {
			// A path names a template file.
			if !known[name] && !slices.Contains(strings.Split(name, "/"), "templates") {
				known[name] = true
				fmt.Fprintf(&text, "{{define %q}}{{_missing %[1]q}}{{end}}", name)
			}
		}
	}
	return &common.File{Name: "templates/_missing dependencies.tpl", Data: []byte(text.String())}
}

// missing stands for such a helper. It prints nothing, and marks that as unknown.
func (t *tracer) missing(name string) string {
	t.fault(t.failure(fmt.Sprintf("no template %q", name)))
	t.leaveUnknown(Inline)
	return ""
}

func (t *tracer) leaveUnknown(indent int) {
	t.output.Incomplete, t.result.Partial = true, t.result.Partial || !t.inNotes()
	t.emit(Piece{Place: t.at, Unsure: true, Gap: true, Indent: indent, Guard: t.guard()})
}

// omissible spells a pipeline so that it gives nil once its site is omitted.
func (p *program) omissible(pipe *parse.PipeNode) string {
	if len(p.unseen) == 0 {
		return pipe.String()
	}
	commands := (&parse.PipeNode{Cmds: pipe.Cmds}).String()
	declaration := strings.TrimSuffix(pipe.String(), commands)
	return fmt.Sprintf("%sand _runs (%s)", declaration, commands)
}

// runs gives nil for a site that is omitted, as range accepts no false.
func (t *tracer) runs() any {
	f := t.top()
	if !f.site.omitted {
		return true
	}
	f.unsure = true
	t.output.Incomplete = true
	if f.site.body == nil && len(f.site.assigns) == 0 {
		could := reach{indent: Inline, helpers: t.program.helpers}
		could.visit(f.site.pipe)
		for _, name := range f.site.templates {
			if could.indent == Inline {
				could.call(name)
			}
		}
		// The gap is the site's own output, and no part of its pipeline's value.
		f.inBody = true
		t.leaveUnknown(could.indent)
	}
	return nil
}

// maxOmissions bounds the restarts of the engine, each of which parses the whole chart.
const maxOmissions = 12

// omitCulprit looks for the running site that stopped the template for lack of a
// dependency. It reports whether there is one, and the template is worth another try.
func (t *tracer) omitCulprit() bool {
	if len(t.program.unseen) == 0 || t.output == nil || t.stopped != nil || t.inNotes() || t.omissions == maxOmissions {
		return false
	}
	for _, f := range slices.Backward(t.stack) {
		if f.site.omitted || f.site.pipe == nil || f.inBody && f.site.body != nil {
			continue
		}
		if t.readsUnseen(f) || f == t.top() && t.output.Incomplete && f.doubted() {
			f.site.omitted, t.omissions = true, t.omissions+1
			return true
		}
	}
	return false
}

// shareGlobals copies the globals down to each missing dependency, as Helm does for one that is there.
func (t *tracer) shareGlobals(values map[string]any) {
	for _, scope := range t.program.unseen {
		if own, _, _, _ := t.values.follow(values, append(slices.Clip(scope), common.GlobalKey)); asTable(own) != nil {
			maps.Copy(asTable(own), asTable(values[common.GlobalKey]))
		}
	}
}

// readsUnseen reports whether a frame reads a subchart, or a default of a missing dependency.
func (t *tracer) readsUnseen(f *frame) bool {
	return slices.ContainsFunc(f.site.references, func(ref reference) bool { return slices.Contains(ref.fields, "Subcharts") }) ||
		slices.ContainsFunc(f.sights, func(seen sight) bool { return seen.value == nil && t.program.isUnseen(t.result.Reads[seen.read].Path) })
}

// isUnseen reports whether a path is among the values of a missing dependency.
func (p *program) isUnseen(path []string) bool {
	return slices.ContainsFunc(p.unseen, func(scope []string) bool { return len(path) >= len(scope) && slices.Equal(path[:len(scope)], scope) })
}
