package gnumake

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/rolllint/rolllint/internal/model"
)

// call expands a function. Those here choose which arguments to expand.
func (s *Scope) call(name, text string) string {
	switch name {
	case "if":
		return s.choose(splitArguments(text, 3))
	case "or", "and":
		return s.logical(name == "or", splitArguments(text, -1))
	case "foreach":
		return s.foreach(splitArguments(text, 3))
	case "call":
		return s.callVariable(splitArguments(text, -1))
	case "eval":
		if s.eval != nil {
			s.eval(s.Expand(text))
		}
		return ""
	case "info", "warning", "error":
		return ""
	case "shell":
		return s.shell(s.Expand(text))
	case "wildcard":
		if patterns := s.Expand(text); model.Text(strings.ReplaceAll(patterns, s.makefile.host.Root, "")).Known() {
			return strings.Join(s.wildcard(patterns), " ")
		}
	case "abspath", "realpath":
		return eachWord(s.Expand(text), s.makefile.absolute)
	}
	if value, ok := s.textFunction(name, text); ok {
		return value
	}
	return string(model.Hole(name + " " + text))
}

func (s *Scope) choose(arguments []string) string {
	arguments = append(arguments, "", "")
	switch empty := compare(strings.TrimSpace(s.Expand(arguments[0])), ""); {
	case empty < even:
		return s.Expand(arguments[1])
	case empty > even:
		return s.Expand(arguments[2])
	}
	return string(model.Hole(""))
}

func (s *Scope) logical(or bool, arguments []string) string {
	var value string
	for _, argument := range arguments {
		value = strings.TrimSpace(s.Expand(argument))
		if empty := compare(value, "") > even; empty != or {
			break
		}
	}
	return value
}

func (s *Scope) foreach(arguments []string) string {
	if len(arguments) < 3 {
		return ""
	}
	name, scope := strings.TrimSpace(arguments[0]), s.child()
	return eachWord(s.Expand(arguments[1]), func(word string) string {
		if s.makefile.work -= 1 + len(arguments[2])/100; s.makefile.Exhausted() {
			return ""
		}
		scope.set(name, word)
		return scope.Expand(arguments[2])
	})
}

func (s *Scope) callVariable(arguments []string) string {
	scope := s.child()
	// The parameters of an outer call are hidden.
	for i := range 10 {
		scope.set(strconv.Itoa(i), "")
	}
	for i, argument := range arguments {
		scope.set(strconv.Itoa(i), s.Expand(argument))
	}
	return scope.reference(strings.TrimSpace(scope.variables["0"].value))
}

// shell answers the commands that only locate a folder or a program.
func (s *Scope) shell(command string) string {
	words := strings.Fields(strings.NewReplacer(`"`, "", "'", "", ";", " ; ").Replace(command))
	switch line := strings.Join(words, " "); {
	case line == "pwd" || line == "pwd -P":
		return s.makefile.absolute(".")
	case strings.HasPrefix(line, "git rev-parse --show-toplevel"):
		return s.makefile.host.Root
	case len(words) == 2 && words[0] == "dirname":
		return path.Dir(words[1])
	case len(words) == 2 && words[0] == "realpath", len(words) == 4 && words[0] == "cd" && words[3] == "pwd":
		return s.makefile.absolute(words[1])
	case len(words) > 1 && words[0] == "which":
		return words[1]
	case len(words) > 2 && words[0] == "command" && words[1] == "-v":
		return words[2]
	}
	return string(model.Hole("shell " + command))
}

// wildcard returns the existing paths, absolute where their pattern is.
func (s *Scope) wildcard(patterns string) []string {
	var names []string
	m := s.makefile
	for pattern := range strings.FieldsSeq(patterns) {
		for _, name := range m.host.Glob(m.relative(pattern)) {
			if strings.HasPrefix(pattern, m.host.Root) {
				name = m.absolute(name)
			}
			names = append(names, name)
		}
	}
	return names
}

// textFunction computes a function of its expanded arguments alone.
func (s *Scope) textFunction(name, text string) (string, bool) {
	expand := func(count int) []string {
		arguments := make([]string, count)
		for i, argument := range splitArguments(text, count) {
			arguments[i] = s.Expand(argument)
		}
		return arguments
	}
	switch name {
	case "subst", "patsubst":
		a := expand(3)
		if s.makefile.work -= len(a[1]) * len(a[2]) / 1000; s.makefile.Exhausted() {
			return "", false
		}
		if name == "subst" {
			return strings.ReplaceAll(a[2], a[0], a[1]), true
		}
		return patsubst(a[0], a[1], a[2]), true
	case "addprefix", "addsuffix", "findstring", "filter", "filter-out", "word":
		a := expand(2)
		if s.makefile.work -= len(a[0]) * len(a[1]) / 1000; s.makefile.Exhausted() {
			return "", false
		}
		return binary(name, a[0], a[1])
	}
	return unary(name, s.Expand(text))
}

func binary(name, first, text string) (string, bool) {
	known := model.Text(first + text).Known()
	switch name {
	case "addprefix":
		return eachWord(text, func(word string) string { return first + word }), true
	case "addsuffix":
		return eachWord(text, func(word string) string { return word + first }), true
	case "findstring":
		if strings.Contains(text, first) {
			return first, true
		}
		return "", known
	case "word":
		words := strings.Fields(text)
		if n, err := strconv.Atoi(strings.TrimSpace(first)); err == nil && 0 < n && n <= len(words) {
			return words[n-1], true
		}
		return "", known
	}
	patterns := strings.Fields(first)
	return strings.Join(slices.DeleteFunc(strings.Fields(text), func(word string) bool {
		matches := slices.ContainsFunc(patterns, func(pattern string) bool { _, ok := matchPattern(pattern, word); return ok })
		return matches != (name == "filter")
	}), " "), known
}

func unary(name, text string) (string, bool) {
	words := strings.Fields(text)
	switch name {
	case "strip":
		return strings.Join(words, " "), true
	case "sort":
		slices.Sort(words)
		return strings.Join(slices.Compact(words), " "), true
	case "firstword":
		return strings.Join(words[:min(1, len(words))], ""), true
	case "lastword":
		return strings.Join(words[max(0, len(words)-1):], ""), true
	case "words":
		return strconv.Itoa(len(words)), model.Text(text).Known()
	case "dir":
		return eachWord(text, func(word string) string { return path.Dir(word) + "/" }), !model.Text(text).IsHole()
	case "notdir":
		return eachWord(text, path.Base), true
	case "basename":
		return eachWord(text, func(word string) string { return strings.TrimSuffix(word, path.Ext(word)) }), true
	}
	return "", false
}

func patsubst(pattern, replacement, text string) string {
	return eachWord(text, func(word string) string {
		if stem, ok := matchPattern(strings.TrimSpace(pattern), word); ok {
			return strings.Replace(replacement, "%", stem, 1)
		}
		return word
	})
}

func eachWord(text string, convert func(string) string) string {
	words := strings.Fields(text)
	for i, word := range words {
		words[i] = convert(word)
	}
	return strings.Join(words, " ")
}
