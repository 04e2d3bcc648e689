package gnumake

import (
	"regexp"
	"strings"
	"sync"

	"github.com/rolllint/rolllint/internal/model"
)

// odds is how likely a branch is to be taken. A test of a variable that nothing
// sets is likely to go as it does in a plain "make target".
type odds int

const (
	never odds = iota - 2
	unlikely
	even
	likely
	always
)

// branch is one open conditional: the odds of its current arm, and that no arm
// so far is taken.
type branch struct{ current, remaining odds }

func (l *loader) odds() odds { return oddsOf(l.branches) }

func oddsOf(branches []branch) odds {
	lowest := always
	for _, b := range branches {
		lowest = min(lowest, b.current)
	}
	return lowest
}

// conditional reads the statement if it is a part of a conditional.
func (l *loader) conditional(word, rest string) bool {
	last := len(l.branches) - 1
	switch test, isTest := l.test(word, rest); {
	case isTest:
		l.branches = append(l.branches, branch{current: test, remaining: -test})
	case word == "else" && last >= 0:
		test, _ = l.test(firstWord(rest))
		remaining := l.branches[last].remaining
		l.branches[last] = branch{current: min(remaining, test), remaining: min(remaining, -test)}
	case word == "endif" && last >= 0:
		l.branches = l.branches[:last]
	default:
		return false
	}
	return true
}

func (l *loader) test(word, rest string) (result odds, isTest bool) {
	switch word {
	case "ifeq":
		return l.equal(rest), true
	case "ifneq":
		return -l.equal(rest), true
	case "ifdef":
		return l.defined(rest), true
	case "ifndef":
		return -l.defined(rest), true
	}
	return always, false
}

func (l *loader) defined(name string) odds {
	return -compare(l.globals.reference(strings.TrimSpace(l.globals.Expand(name))), "")
}

func (l *loader) equal(arguments string) odds {
	sides := strings.Fields(arguments)
	if inner, found := strings.CutPrefix(arguments, "("); found {
		sides = splitArguments(strings.TrimSuffix(inner, ")"), 2)
	}
	if len(sides) != 2 {
		return even
	}
	side := func(text string) string { return strings.Trim(l.globals.Expand(text), " \t\"'") }
	return compare(side(sides[0]), side(sides[1]))
}

func compare(left, right string) odds {
	switch model.Text(left).Equal(model.Text(right)) {
	case model.Yes:
		return always
	case model.No:
		return never
	}
	left, right = withoutUnset(left), withoutUnset(right)
	switch {
	case !model.Text(left + right).Known():
		return even
	case left == right:
		return likely
	}
	return unlikely
}

var (
	holePattern  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x{E000}[^\x{E001}]*\x{E001}`) })
	unsetPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\$\{\w+\}$`) })
)

// withoutUnset drops the holes that stand for variables which nothing sets.
func withoutUnset(text string) string {
	return strings.TrimSpace(holePattern().ReplaceAllStringFunc(text, func(hole string) string {
		if unsetPattern().MatchString(model.Text(hole).String()) {
			return ""
		}
		return hole
	}))
}
