package gcpace

import "testing"

func TestLimit(t *testing.T) {
	for live, want := range map[int64]int64{0: 64, 30: 109, 100: 200, 160: 200, 180: 424, 500: 1064} {
		if got := limit(live<<20) >> 20; got != want {
			t.Errorf("with %d MiB live the limit is %d MiB, want %d", live, got, want)
		}
	}
}
