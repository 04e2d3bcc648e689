package cli

import (
	"fmt"
	"io"
	"strings"
)

// progressBar redraws one line of a terminal.
type progressBar struct {
	out   io.Writer
	total int
}

func (b progressBar) draw(done int) {
	const width = 30
	filled := width * done / max(b.total, 1)
	fmt.Fprintf(b.out, "\r%s%s %d/%d", strings.Repeat("█", filled), strings.Repeat("░", width-filled), done, b.total)
}

func (b progressBar) clear() { fmt.Fprint(b.out, "\r\x1b[K") }
