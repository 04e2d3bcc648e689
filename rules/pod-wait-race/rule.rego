# METADATA
# title: A wait starts before the pods or the workload that it is meant for exist
# custom:
#   group: proof
#   severity: warning
#   subjects: [race]
package rolllint.rules.pod_wait_race

import data.rolllint.fix

findings contains {
	"severity": severity,
	"message": sprintf(message, [awaited]),
	"object": input.target,
	"at": input.step.at,
	"label": label,
	"evidence": [change],
	"fixes": fixes,
}

severity := "warning" if input.straight

else := "note"

awaited := input.target.title if input.cause == "operated"

else := input.target.title if input.target.name != ""

else := sprintf("pods with %q", [input.target.selector]) if input.target.selector != ""

else := "all pods"

message := `the wait for %s fails with "not found" until its StatefulSet has created it` if {
	input.cause == "created"
	input.target.name != ""
} else := messages[input.cause]

messages := {
	"created": `the wait for %s can start before they exist: it fails with "no matching resources found", or passes without them`,
	"updated": "the wait for %s can pass on the old pods, or fail when they are deleted",
	"operated": `the wait for %s fails with "not found" until the operator has created it`,
	"unexplained": "the wait for %s fails if none exists yet, and does not see those created after it starts",
}

label := "kubectl looks for it once" if input.cause == "operated"

else := "kubectl lists the pods once, when it starts"

change := {"name": "races", "text": input.change.title, "at": input.change.at} if input.change

else := null

fixes := [{"title": "first wait for it to exist: kubectl wait --for=create (from 1.31), or a loop around kubectl get"}] if input.cause == "operated"

else := [{
	"title": "first wait for the controller: kubectl rollout status",
	"changes": [fix.await_rollout(input.step, controller, timeout) | some controller in input.controllers],
}]

timeout := max([input.timeout.value, 600]) if input.timeout.known

else := 600
