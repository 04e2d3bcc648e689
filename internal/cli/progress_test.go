package cli

import (
	"strings"
	"testing"
)

func TestProgressBarRedrawsOneLine(t *testing.T) {
	for _, test := range []struct {
		done, total, filled int
		count               string
	}{{0, 3, 0, "0/3"}, {1, 3, 10, "1/3"}, {3, 3, 30, "3/3"}, {0, 0, 0, "0/0"}} {
		var out strings.Builder
		bar := progressBar{out: &out, total: test.total}
		bar.draw(test.done)
		bar.clear()
		want := "\r" + strings.Repeat("█", test.filled) + strings.Repeat("░", 30-test.filled) + " " + test.count + "\r\x1b[K"
		if out.String() != want {
			t.Errorf("drew %q, want %q", &out, want)
		}
	}
}
