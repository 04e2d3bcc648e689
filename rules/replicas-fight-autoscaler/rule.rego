# METADATA
# title: Each deploy resets the replicas that an autoscaler manages
# custom:
#   group: progress
#   severity: warning
#   subjects: [scaled_twice]
package rolllint.rules.replicas_fight_autoscaler

import data.rolllint.fix

findings contains {
	"severity": severity,
	"message": sprintf("%s %s the replicas of %s, which %s manages", [input.step.deployer, verb, input.object.title, input.autoscaler.title]),
	"object": input.object,
	"at": input.replicas.at,
	"label": label,
	"evidence": [{"name": "autoscaler", "text": range, "at": input.autoscaler.at}],
	"fixes": array.concat([drop], [{"title": title} | title := ignore[input.step.tool]]),
} if {
	not agree
}

agree if {
	input.min.value == input.replicas.value
	input.max.value == input.replicas.value
}

# A chart or an overlay that nothing in view deploys may be under a tool that ignores the field.
deployer_unknown if input.step.tool == ""

deployer_unknown if {
	input.step.guessed
	input.step.tool in {"helm", "kustomize"}
}

severity := "note" if deployer_unknown

else := "note" if false in {input.settled, input.replicas.known}

else := "warning"

verb := "resets" if severity == "warning"

else := "may reset"

label := sprintf("each deploy scales it back to %d, whatever the load", [input.replicas.value]) if input.replicas.known

else := "each deploy scales it back to this, whatever the load"

range := sprintf("scales from %d to %d", [input.min.value, input.max.value]) if input.max.known

else := input.autoscaler.title

drop := {"title": "drop the field", "changes": [fix.remove_field(input.object, "spec.replicas")]}

ignore := {
	"terraform": "add spec[0].replicas to lifecycle.ignore_changes",
	"argocd": "add /spec/replicas to ignoreDifferences, with the sync option RespectIgnoreDifferences=true",
	"pulumi": "add spec.replicas to the option ignoreChanges",
}
