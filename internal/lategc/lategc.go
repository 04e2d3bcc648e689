// Package lategc puts off the first garbage collection when it is imported, and
// then returns to Go's own pace. That starts at 4 MiB, so a short run would
// collect again and again.
package lategc

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
)

// firstCollection is more memory than most runs ever allocate.
const firstCollection = 80 << 20

// This is not left to main, as the libraries cause two collections before it starts.
func init() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	usual := debug.SetGCPercent(-1)
	debug.SetMemoryLimit(firstCollection)
	// An object with a pointer is not batched with others, and so goes at the next collection.
	runtime.AddCleanup(new(*byte), func(percent int) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(math.MaxInt64)
	}, usual)
}
