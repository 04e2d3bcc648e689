package interp

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/rolllint/rolllint/analyzers/shell/internal/argv"
	"github.com/rolllint/rolllint/analyzers/shell/internal/value"
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/source"
)

// utility returns what a program prints that always succeeds.
func (in *interpreter) utility(name string, args []argv.Arg) (value.Value, bool) {
	line := argv.ParseLeading(args, "")
	first := line.Operand(0)
	switch name {
	case "echo":
		return echo(args), true
	case "printf":
		return in.printf(args), true
	case "pwd":
		return value.Of(in.dir), true
	case "dirname":
		return value.Of(dirname(first.Text)), true
	case "basename":
		if first.Text.IsHole() {
			return value.Derived(first.Value), true
		}
		return value.Of(model.Text(strings.TrimSuffix(path.Base(first.String()), line.Operand(1).String()))), true
	case "realpath", "readlink", "greadlink":
		return value.Of(in.workdir().Enter(first.Text)), true
	case "seq":
		return seq(argv.Values(line.Operands)), true
	case "sleep":
		in.sleep(first)
		return value.Value{}, true
	case "cp", "mv":
		in.copyFile(line.Operands)
		in.copyCharts(line.Operands)
		return value.Value{}, true
	case "expr":
		if len(args) == 3 {
			return calculate(args[1].String(), args[0].Value, args[2].Value), true
		}
	case "date":
		if len(args) > 0 && args[len(args)-1].Text == "+%s" && !argv.Parse(args, "d").Has("d", "date") {
			return in.clock(), true
		}
	}
	return value.Value{}, false
}

func echo(args []argv.Arg) value.Value {
	flags := ""
	for len(args) > 0 && len(args[0].Text) > 1 && args[0].Text[0] == '-' && strings.Trim(args[0].String()[1:], "neE") == "" {
		flags, args = flags+args[0].String(), args[1:]
	}
	text := value.Join(argv.Values(args), " ")
	if strings.Contains(flags, "e") {
		text = interpretEscapes(text)
	}
	if strings.Contains(flags, "n") {
		return text
	}
	return value.Concat(text, value.Of("\n"))
}

var formatVerb = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%[-\d.]*[a-z%]`) })

func (in *interpreter) printf(args []argv.Arg) value.Value {
	if len(args) > 2 && args[0].Text == "-v" {
		in.assign(args[1].String(), in.printf(args[2:]))
		return value.Value{}
	}
	if len(args) > 0 && args[0].Text == "--" {
		args = args[1:]
	}
	if len(args) == 0 {
		return value.Value{}
	}
	format, rest := interpretEscapes(args[0].Value), args[1:]
	var out []value.Value
	for left := len(rest) + 1; len(rest) < left && (len(out) == 0 || len(rest) > 0); {
		left = len(rest)
		start := 0
		for _, match := range formatVerb().FindAllStringIndex(format.String(), -1) {
			out, start = append(out, format.Slice(start, match[0])), match[1]
			if format.Text[match[1]-1] == '%' {
				out = append(out, value.Of("%"))
			} else if len(rest) > 0 {
				out, rest = append(out, rest[0].Value), rest[1:]
			}
		}
		out = append(out, format.From(start))
	}
	return value.Concat(out...)
}

func dirname(name model.Text) model.Text {
	at := strings.LastIndexByte(strings.TrimRight(string(name), "/"), '/')
	switch {
	case strings.HasSuffix(string(name), "/.."), at < 0 && !name.Known():
		return name + "/.."
	case at < 0:
		return "."
	}
	return name[:max(at, 1)]
}

func seq(operands []value.Value) value.Value {
	switch len(operands) {
	case 1:
		return sequence([]value.Value{value.OfInt(1), operands[0]})
	case 3:
		return sequence([]value.Value{operands[0], operands[2], operands[1]})
	}
	return sequence(operands)
}

func (in *interpreter) sleep(length argv.Arg) {
	if length.Site == nil || in.quiet {
		return
	}
	span := length.Site.Words.Span()
	duration := argv.Duration(length.Text, span)
	if p := in.polling(); p != nil {
		p.sleep(duration)
		return
	}
	in.add(&model.Step{Title: "sleep " + length.Text.String(), Action: model.ActionSleep, Sleep: duration, Span: span})
}

func (in *interpreter) copyFile(operands []argv.Arg) {
	if len(operands) != 2 {
		return
	}
	dir, from, to := in.workdir(), operands[0].Text, operands[1].Text
	if found, ok := dir.Find(to); ok && in.files.Repo.IsDir(found) || strings.HasSuffix(string(to), "/") {
		to += "/" + model.Text(path.Base(string(from)))
	}
	if argv.Among(source.Ext(string(to)), ".yaml .yml .json") {
		dir.Write(to, dir.Read(from))
	}
}

// copyCharts notes the charts that are copied into the charts/ of another.
func (in *interpreter) copyCharts(operands []argv.Arg) {
	last, charts := len(operands)-1, in.session.Pass.Charts
	if last < 1 || charts == nil || operands[last].Site == nil || !strings.Contains(operands[last].String()+"/", "/charts/") {
		return
	}
	for _, from := range operands[:last] {
		if file, found := in.workdir().Find(from.Text + "/Chart.yaml"); found {
			charts.Embed(path.Dir(file), operands[last].Site.Words.Span())
		}
	}
}
