package source

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// This file tells from a path what a file is for.

// ForTests reports whether a file lies among a project's tests. A folder named
// "test" counts only at the top or in "src", as further down it is often an environment.
func ForTests(name string) bool {
	top, _, nested := strings.Cut(name, "/")
	return nested && hasWord(top, "test", "testing", "hack") || strings.Contains("/"+name, "/src/test/") ||
		isTestData(name) || hasWord(path.Dir(name), "tests", "e2e") || strings.HasSuffix(name, "_test.go")
}

// ForExamples reports whether a path lies among a project's examples.
func ForExamples(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return slices.Contains([]string{"example", "examples", "samples"}, part)
	})
}

// ForLaptops reports whether a file is named for a developer's own cluster, as is "apps-local.yaml".
func ForLaptops(name string) bool {
	stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
	return path.Ext(name) != "" && slices.ContainsFunc([]string{"-local", "_local", ".local", "minikube"}, func(end string) bool { return strings.HasSuffix(stem, end) })
}

// BrokenOnPurpose reports whether a fault in a file may be what a test is about.
func BrokenOnPurpose(name string) bool {
	return isTestData(name) ||
		hasWord(name, "invalid", "bad", "broken", "malformed") && hasWord(path.Dir(name), "test", "tests", "e2e", "spec", "example", "examples", "samples")
}

// Retired reports whether a file lies in a folder of what is no longer deployed. Deep
// in a tree a plain "archive" may be a service.
func Retired(name string) bool {
	folders := strings.Split(path.Dir(strings.ToLower(name)), "/")
	return folders[0] == "archive" || folders[0] == "old" || slices.ContainsFunc(folders, func(folder string) bool {
		return slices.Contains([]string{".archive", "_archive", ".disabled", "_disabled"}, folder) ||
			slices.Contains([]string{"archived", "deprecated", "retired", "attic", "graveyard"}, strings.TrimLeft(folder, "._"))
	})
}

// SetAside reports whether a file lies in a folder of what is not used yet, or no longer.
// Unlike a Retired one, such a folder is often deployed all the same.
func SetAside(name string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(strings.ToLower(name)), "/"), func(folder string) bool {
		return slices.Contains([]string{"archives", "legacy", "obsolete", "unused", "wip", "draft", "drafts", "experiments"}, strings.TrimLeft(folder, "._"))
	})
}

var joinTest = strings.NewReplacer("test-", "test", "test_", "test")

func isTestData(name string) bool {
	return path.Base(path.Dir(name)) == "test" && strings.HasPrefix(path.Base(name), "test-") && IsYAML(name) ||
		hasWord(joinTest.Replace(path.Dir(name)), "testdata", "testfixtures", "fixtures")
}

func hasWord(text string, words ...string) bool {
	parts := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(words, part) })
}
