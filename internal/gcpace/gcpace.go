// Package gcpace tunes the garbage collector for one short run.
//
// By default Go collects at 4 MiB and at each doubling, so a small run spends
// much of its time collecting, and a large one takes twice the memory it needs.
package gcpace

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// budget is the memory that a run stays within, if what it keeps fits.
	budget = 200 << 20
	// slack is the garbage that is not worth collecting.
	slack = 64 << 20
)

// Start makes a soft memory limit, which follows the live heap, the only cause
// of collections. It does nothing if the user has tuned the collector.
func Start() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(-1)
		pace()
	}
}

// pace sets the limit for the next collection, and is called again after it.
func pace() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(limit(int64(live[0].Value.Uint64())))
	// An object with a pointer is not batched with others, and so goes at the next collection.
	runtime.AddCleanup(new(*byte), func(struct{}) { pace() }, struct{}{})
}

// limit gives up the budget where keeping it would mean collecting all the time.
func limit(live int64) int64 {
	if live+live/4 > budget {
		return 2*live + slack
	}
	return min(live+live/2+slack, budget)
}
