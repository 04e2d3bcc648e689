package podcmd

import (
	"testing"
	"time"

	"github.com/rolllint/rolllint/internal/model"
)

func container(words ...string) *model.Value {
	command := &model.Value{Type: model.List, Key: "command"}
	for _, word := range words {
		command.Items = append(command.Items, &model.Value{Type: model.String, Text: model.Text(word)})
	}
	return &model.Value{Type: model.Map, Items: []*model.Value{command}}
}

var scripts = map[string]time.Duration{
	"sleep 30":                               30 * time.Second,
	"echo a; sleep '1m'\nmigrate && sleep 5": 65 * time.Second,
	"exec /bin/sleep 0.5":                    time.Second / 2,
	"until nc db 5432; do sleep 90; done":    0,
	"if [ -f a ]; then sleep 90; fi":         0,
	"[ -f a ] && sleep 90":                   0,
	"[ -f a ] && exit 0; sleep 90":           0,
	"check || exit 1; sleep 90":              90 * time.Second,
	"check || sleep 90":                      0,
	"sleep 90 & run":                         0,
	"pause() { sleep 90; }":                  0,
	"sleep $DELAY; sleep infinity":           0,
	"sleep 90; (":                            0,
}

func TestSleep(t *testing.T) {
	for script, want := range scripts {
		if got := Sleep(Of(container("/bin/bash", "-ec", "--", script))); got != want {
			t.Errorf("%q: got %s, want %s", script, got, want)
		}
	}
	if got := Sleep(Of(container("/bin/busybox", "sleep", "45"))); got != 45*time.Second {
		t.Errorf("without a shell: got %s", got)
	}
}

func FuzzOf(f *testing.F) {
	for script := range scripts {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		if got := Sleep(Of(container("sh", "-c", script))); got < 0 {
			t.Errorf("%q sleeps for %s", script, got)
		}
	})
}
