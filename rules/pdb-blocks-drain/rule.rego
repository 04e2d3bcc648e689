# METADATA
# title: A disruption budget allows no eviction, so draining a node hangs
# custom:
#   group: progress
#   severity: warning
#   subjects: [tight_budget]
package rolllint.rules.pdb_blocks_drain

import data.rolllint.fix
import data.rolllint.words

findings contains {
	"severity": {true: "warning", false: "note"}[input.settled],
	"message": sprintf("%s allows no eviction at %s, so node drains and pool upgrades hang", [input.object.title, words.counted(input.pods, "pod")]),
	"object": input.object,
	"at": input.limit.at,
	"label": sprintf("%s: %s leaves no pod that may go", [input.field, input.limit.value]),
	"evidence": [evidence(covered) | some covered in input.covered],
	"fixes": array.concat([allow_one], [{"title": "run more replicas than minAvailable"} | more_would_help]),
}

evidence(covered) := {
	"name": "pods",
	"text": sprintf("%s scales %s down to %d", [covered.autoscaler.title, covered.object.title, covered.replicas.value]),
	"at": words.first_place([covered.replicas.at, covered.autoscaler.at]),
} if {
	covered.autoscaler
} else := {
	"name": "pods",
	"text": sprintf("%s has %s", [covered.object.title, words.counted(covered.replicas.value, "replica")]),
	"at": words.first_place([covered.replicas.at, covered.object.at]),
}

allow_one := {
	"title": "let one pod go at a time, with maxUnavailable: 1",
	"changes": array.concat(
		[fix.set_field(input.object, "spec.maxUnavailable", 1)],
		[fix.remove_field(input.object, "spec.minAvailable") | input.field == "minAvailable"],
	),
}

more_would_help if {
	input.field == "minAvailable"
	input.limit.value != "100%"
}
