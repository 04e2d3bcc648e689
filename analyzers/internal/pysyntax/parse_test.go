package pysyntax

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rolllint/rolllint/analyzers/internal/tree"
)

var modules = []struct{ text, want string }{
	{"a = b = 1_000", "(assign a b 1000)"},
	{"a += -b ** 2 * 3", "(assign + a (* (- (** b 2)) 3))"},
	{"not a == b or c and d", "(or (not (== a b)) (and c d))"},
	{"0 < a <= 9", "(and (< 0 a) (<= a 9))"},
	{"a not in b is not None", "(and (not in a b) (is not b null))"},
	{"1if a else.5", "(choice a 1 .5)"},
	{"a.b['c'](d, *e, f=1, **g)", `(call (index (attribute b a) "c") d (* e) (keyword f 1) (** g))`},
	{"a[1:, ::2]", "(index a (list (other : 1) (other : 2)))"},
	{"any(c for c in d if c)", "(call any (comprehension c (for c d) c))"},
	{"{'a': 1, **b}, {a}, (), (a,)", `(list (map (pair "a" 1) (** b)) (list a) (list) (list a))`},
	{"(n := await f())", "(assign n (call f))"},
	{"lambda a, *, b=1: a", "(function (list (variable a _ _) (variable * _ _) (variable b _ 1)) (block (return a)))"},
	{`'a\n\'\.' r'\n' """b"""`, `"a\n'\\.\\nb"`},
	{`f"{{{a!r:>{w}}}} {f"{b["c"]}"=}"`, `(format "{" a "} " (format (index b "c")))`},
	{"f'{a # why\n}\\N{DASH}'", `(format a "\\N{DASH}")`},
	{`t"{a}" rt'\{b}'`, `(format a "\\" b)`},
	{"a: int = 1", "(variable a int 1)"},
	{"type A[T: int = str, *U, **V] = T", "(other type T)"},
	{"type(a); match = print", "(call type a) (assign match print)"},
	{"print 'a', b", `(other print (list "a" b))`},
	{"from ..a import (b as c, d,)", "(import ..a (keyword c b) (keyword d d))"},
	{"if a: b\nelif c:\n\td\n\n  # note\nelse: pass", "(if a (block b) (if c (block d) (block (block))))"},
	{"while a:\n  break\nelse:\n  raise B from c", "(while a (block (break)) (block (raise B)))"},
	{"async for a, *b in c, \\\n d: continue", "(for (list a (* b)) (list c d) (block (continue)) _)"},
	{"with (a as b, c): d", "(with (list (assign b a) c) (block d))"},
	{"try: a\nexcept* B, C: d\nfinally: e", "(try (block a) (list (block d)) _ (block e))"},
	{"@d\ndef f[T](a: T, /) -> T: return", "(function f (list (variable a T _) (variable / _ _)) (block (return _)) (list d) (list T))"},
	{"class A[T](B, m=C): assert a, 'b'", "(class A (block (assert a)))"},
	{
		"match a:\n  case 1 | B.c: d\n  case {'k': [e, *_] as f} if e: g\n  case _: h",
		"(block (assign match subject a) (if (or (== match subject 1) (== match subject (attribute c B))) (block d) " +
			"(if (and (other case match subject) e) (block g) (if true (block h) _))))",
	},
}

func TestParse(t *testing.T) {
	for _, test := range modules {
		module, err := Parse(test.text)
		if want := "(block " + test.want + ")"; err != nil || module.String() != want {
			t.Errorf("Parse(%q) = %v, %v\nwant %s", test.text, module, err, want)
		}
	}
}

func TestParseExpression(t *testing.T) {
	for text, want := range map[string]string{
		"a.b | default(0) | int + 1 > 0":   "(> (+ (| (| (attribute b a) (call default 0)) int) 1) 0)",
		"a is not defined or\n b is eq 3":  "(or (is not a defined) (is b (call eq 3)))",
		"not a.0.1.from ~ 'b' == none":     `(not (== (~ (attribute from (index (index a 0) 1)) "b") null))`,
		"(a | community.general.q('b')).c": `(attribute c (| a (call (attribute q (attribute general community)) "b")))`,
		" true if a":                       "(choice a true _)",
	} {
		if got, err := ParseExpression(text); err != nil || got.String() != want {
			t.Errorf("ParseExpression(%q) = %v, %v\nwant %s", text, got, err, want)
		}
	}
}

func TestErrors(t *testing.T) {
	const tooDeep = "the code nests deeper than the limit of 1000 levels"
	for _, test := range []struct {
		text   string
		offset int
		cause  string
	}{
		{"a = (1,\n", 4, `"(" is never closed`},
		{"a = 'b\n'", 4, "the string is never closed"},
		{"a = )", 4, `")" closes nothing`},
		{"a = $", 4, `the character '$' is not allowed here`},
		{"a 'secret'", 2, "expected the end of the line, found a string"},
		{"if a\n  b", 4, `expected ":", found the end of the line`},
		{"if a:\nb", 6, `expected an indented block, found "b"`},
		{"if a:\n    b\n  c", 14, "the indentation matches no outer block"},
		{"f'}'", 2, `a single "}" in a formatted string must be doubled`},
		{strings.Repeat("(", 5000), MaxDepth, tooDeep},
		{strings.Repeat("-", 5000) + "a", MaxDepth - 1, tooDeep},
		{strings.Repeat("a.", 5000) + "a", 2*MaxDepth + 1, tooDeep},
		{strings.Repeat("f'{", 5000), 3*MaxDepth + 2, tooDeep},
	} {
		_, err := Parse(test.text)
		if got, ok := errors.AsType[*tree.Error](err); !ok || *got != (tree.Error{Offset: test.offset, Cause: test.cause}) {
			t.Errorf("Parse(%.20q) = %#v, want %q at %d", test.text, err, test.cause, test.offset)
		}
	}
}

// TestLibrary parses every module below the folder that PYTHON_LIBRARY names. A
// module counts if Python compiled it, so run "python -m compileall" there first.
func TestLibrary(t *testing.T) {
	root := os.Getenv("PYTHON_LIBRARY")
	if root == "" {
		t.Skip("PYTHON_LIBRARY is not set")
	}
	count := 0
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		name, isModule := strings.CutSuffix(filepath.Base(path), ".py")
		if err != nil || !isModule {
			return err
		}
		if compiled, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "__pycache__", name+".*.pyc")); compiled == nil {
			return nil
		}
		raw, err := os.ReadFile(path)
		text := strings.ReplaceAll(strings.TrimPrefix(string(raw), "\uFEFF"), "\r\n", "\n")
		if _, err := Parse(text); err != nil {
			t.Errorf("%s: %#v", path, err)
		}
		count++
		return err
	})
	if err != nil || count == 0 {
		t.Fatalf("read %d modules: %v", count, err)
	}
	t.Logf("parsed %d modules", count)
}

func FuzzParse(f *testing.F) {
	for _, test := range modules {
		f.Add(test.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, parse := range []func(string) (*tree.Node, error){Parse, ParseExpression} {
			root, err := parse(text)
			if failure, ok := errors.AsType[*tree.Error](err); ok && (failure.Offset < 0 || failure.Offset > len(text)) {
				t.Errorf("the error is at %d, outside the text", failure.Offset)
			}
			root.Walk(func(node *tree.Node) bool {
				if node.Start < 0 || node.Start > node.End || node.End > len(text) {
					t.Errorf("%v is at %d to %d", node, node.Start, node.End)
				}
				return true
			})
		}
	})
}
