package interp

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/rolllint/rolllint/analyzers/shell/internal/value"
	"github.com/rolllint/rolllint/internal/model"
)

type frameKind uint8

const (
	processFrame frameKind = iota
	functionFrame
	// loopFrame is what "break" leaves, and turnFrame what "continue" leaves.
	loopFrame
	turnFrame
)

type jumpKind uint8

const (
	notLeft jumpKind = iota
	leftTurn
	// leftWell is a break, or a return or exit that may succeed.
	leftWell
	returnedFailure
	exitedFailure
	// leftNever is a loop with no way out.
	leftNever
)

// frame is a construct that a jump can leave.
type frame struct {
	kind frameKind
	// file and body are the script or the function that runs in it.
	file string
	body *syntax.Stmt
	// base is the length of the path on entry.
	base  int
	jumps []jump
	// shadowed holds the variables that a function's locals hide.
	shadowed map[string]*variable
	traps    []value.Value
	poll     *poll
}

type jump struct {
	flow    flow
	verdict value.Verdict
}

// within runs body in a frame, and joins the flows that reach the frame's end.
func (in *interpreter) within(f *frame, body func() value.Verdict) value.Verdict {
	f.base = len(in.path)
	path, out := slices.Clip(in.path), in.out
	in.frames = append(in.frames, f)
	verdict := body()
	in.frames = in.frames[:len(in.frames)-1]
	if in.left == notLeft {
		f.jumps = append(f.jumps, jump{in.flow, verdict})
	}
	if len(f.jumps) == 0 {
		if f.kind == processFrame {
			in.left, in.path, in.out = notLeft, path, out
		}
		return value.Decided(false)
	}
	verdict = f.verdict()
	in.flow = in.join(f)
	if f.kind == processFrame || f.kind == functionFrame || len(f.jumps) > 1 {
		in.path = path
	}
	return verdict
}

// join merges the flows that leave a frame. Those that fail count only if all do.
func (in *interpreter) join(f *frame) flow {
	jumps := f.jumps
	if f.kind == processFrame || f.kind == functionFrame {
		if good := slices.DeleteFunc(slices.Clone(jumps), func(j jump) bool { return j.verdict.Truth == model.No }); len(good) > 0 {
			jumps = good
		}
	}
	joined := jumps[len(jumps)-1].flow
	for _, j := range slices.Backward(jumps[:len(jumps)-1]) {
		joined = in.merge(guard(j.flow.path, f.base), j.flow, joined)
	}
	return joined
}

// guard returns the tests of a path from base on as one.
func guard(path []value.Verdict, base int) value.Verdict {
	path = path[min(base, len(path)):]
	if len(path) == 1 {
		return path[0]
	}
	var when *model.Condition
	for _, term := range path {
		when = value.All(when, term.When)
	}
	return value.When(when)
}

// verdict says when a function or a process succeeds.
func (f *frame) verdict() value.Verdict {
	first := f.jumps[0].verdict
	if len(f.jumps) == 1 && len(f.jumps[0].flow.path) <= f.base {
		return first
	}
	var when *model.Condition
	same := true
	for _, j := range f.jumps {
		same = same && j.verdict.Truth == first.Truth
		if j.verdict.Truth != model.No {
			when = value.Any(when, value.All(guard(j.flow.path, f.base).When, j.verdict.When))
		}
	}
	if same && first.Truth != model.Maybe {
		return value.Verdict{Truth: first.Truth}
	}
	if !slices.ContainsFunc(f.jumps, f.failsOnCluster) {
		return value.Verdict{Truth: model.Maybe, Step: slices.ContainsFunc(f.jumps, func(j jump) bool { return j.verdict.Step })}
	}
	verdict := value.When(when)
	verdict.Asserts = slices.ContainsFunc(f.jumps, func(j jump) bool { return f.failsOnCluster(j) && (j.verdict.Asserts || j.verdict.Truth == model.No) })
	return verdict
}

// failsOnCluster reports whether it is a test of the cluster that makes a jump fail.
func (f *frame) failsOnCluster(j jump) bool {
	path := j.flow.path
	return j.verdict.When != nil || j.verdict.Truth == model.No && len(path) > f.base && path[len(path)-1].When != nil
}

// nearest returns the index of the frame that a jump leaves, or -1.
func (in *interpreter) nearest(kind frameKind, levels int) int {
	for i, f := range slices.Backward(in.frames) {
		if f.kind == kind {
			if levels--; levels <= 0 {
				return i
			}
			continue
		}
		// A return ends a subshell too, and a break reaches no loop outside its function.
		if f.kind == processFrame && kind == functionFrame {
			return i
		}
		if f.kind == processFrame || f.kind == functionFrame && kind != processFrame {
			break
		}
	}
	return -1
}

// leave jumps to the end of a frame.
func (in *interpreter) leave(kind frameKind, levels int, verdict value.Verdict) {
	target := in.nearest(kind, levels)
	if target < 0 {
		return
	}
	left := leftWell
	switch {
	case kind == turnFrame:
		left = leftTurn
	case verdict.Truth == model.No && kind == functionFrame:
		left = returnedFailure
	case verdict.Truth == model.No:
		left = exitedFailure
	}
	f, j := in.frames[target], jump{in.fork(), verdict}
	polled := false
	for _, crossed := range slices.Backward(in.frames[target:]) {
		if crossed.poll != nil {
			crossed.poll.leave(in.path[min(crossed.base, len(in.path)):], verdict)
			crossed.poll.exits = append(crossed.poll.exits, exit{f, j})
			polled = true
			break
		}
	}
	if !polled {
		f.jumps = append(f.jumps, j)
	}
	if in.left = left; left == leftWell {
		in.succeeded = len(in.unit.Steps)
	}
}

// polling returns the innermost loop that tries again, or nil.
func (in *interpreter) polling() *poll {
	for _, f := range slices.Backward(in.frames) {
		if f.poll != nil {
			return f.poll
		}
	}
	return nil
}
