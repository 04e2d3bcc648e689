package timing

import (
	"fmt"
	"strings"
)

// Sum spells out Need, as in "3 rounds × (pull 1m to 5m + readiness delay 30s)".
// It is empty when nothing is known to take time.
func (b *Budget) Sum() string {
	var terms []string
	pull := "pull " + Range{Least: b.Pull.Time.Least, Most: b.Pull.Time.Most}.String()
	if b.Pull.Bytes > 0 && b.Pulls == b.Rounds {
		terms = append(terms, pull)
	}
	for _, delay := range b.Start.Delays {
		terms = append(terms, delay.Name+" "+Format(delay.Length))
	}
	if more := b.Start.Longest() - b.Start.Fixed(); more > 0 {
		terms = append(terms, "up to "+Format(more)+" under the startup probe")
	}
	minReady, counted := b.MinReady()
	if minReady > 0 && counted == b.Rounds {
		terms = append(terms, "minReadySeconds "+Format(minReady))
	}
	if b.turnsOver() {
		terms = append(terms, "up to "+Format(turnover)+" to swap the pod")
	}
	if b.Rounds > 1 && len(terms) > 0 {
		terms = []string{fmt.Sprintf("%d rounds × (%s)", b.Rounds, strings.Join(terms, " + "))}
	}
	if b.Pull.Bytes > 0 && b.Pulls < b.Rounds {
		terms = append(terms, fmt.Sprintf("%d × %s", b.Pulls, pull))
	}
	if minReady > 0 && 0 < counted && counted < b.Rounds {
		terms = append(terms, fmt.Sprintf("%d × minReadySeconds %s", counted, Format(minReady)))
	}
	return strings.Join(terms, " + ")
}
