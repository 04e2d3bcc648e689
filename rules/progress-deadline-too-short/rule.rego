# METADATA
# title: The progress deadline ends a wait before a pod can start
# custom:
#   group: time
#   severity: error
#   subjects: [tight_wait]
#   supersedes: [wait-shorter-than-startup]
package rolllint.rules.progress_deadline_too_short

import data.rolllint.budget
import data.rolllint.words

findings contains {
	"severity": severity,
	"message": sprintf("%s fails once %s has made no progress for %s, but %s", [input.wait.step.deployer, input.object.title, words.duration(deadline), verdict.because]),
	"object": input.object,
	"at": input.deadline.at,
	"label": label,
	"evidence": array.concat(budget.delays(input), [budget.probe(input), budget.waiter(input)]),
	"bars": [start_bar, budget.deadline_bar(input), budget.timeout_bar(input)],
	"fixes": [budget.raise_fix(input)],
} if {
	not times_out_first
}

# Such a wait never meets the deadline. It is wait-shorter-than-startup's, whose fix raises both.
times_out_first if {
	input.allowed > 0
	input.allowed < deadline
}

deadline := input.deadline.value

# The deadline runs from the change, so other waits before this one do not stretch it.
severity := budget.severity(object.union(input, {"shared": false}), verdict.severity) if input.wait.reads_deadline == "yes"

else := "note"

verdict := {"severity": "error", "because": sprintf("a pod cannot be ready in under %s", [words.duration(input.start.fixed)])} if {
	input.start.fixed > deadline
}

else := {"severity": allowance_severity, "because": sprintf("a pod is allowed %s to start", [words.duration(input.start.allowed)])} if {
	input.start.allowed > deadline
}

else := {"severity": unreached_severity, "because": sprintf("the timeout was raised to %s", [words.duration(input.wait.timeout.value)])} if {
	input.replicas.value == 1
	not input.deadline.written
	input.wait.timeout.written
	input.wait.timeout.value > deadline
}

# Teams match the deadline with failures × period, and leave out a short delay.
allowance_severity := "note" if {
	deadline >= 600
	input.start.allowed <= deadline * 1.05
}

else := "warning"

# A timeout over several workloads may have been raised for another of them.
unreached_severity := "note" if not input.alone

# One that is copied from release to release says nothing of this start.
else := "note" if {
	input.habitual
	not input.start.slow
}

else := "warning"

label := "a longer timeout does not move this" if input.deadline.written

else := "progressDeadlineSeconds is left at its default of 600"

start_bar := {"name": "one pod", "least": input.start.fixed, "most": longest, "text": text} if {
	longest := max([input.start.fixed, input.start.allowed])
	longest > 0
	text := concat("", [concat("", ["up to " | longest > input.start.fixed]), words.duration(longest)])
}

else := null
