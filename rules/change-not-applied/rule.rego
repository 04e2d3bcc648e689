# METADATA
# title: The deploy will pass, and this change will have no effect
# custom:
#   group: change
#   severity: warning
#   strikes: update
#   subjects: [skipped_change, stale_config]
package rolllint.rules.change_not_applied

import data.rolllint.edits
import data.rolllint.words

findings contains {
	"impact": "conditional",
	"doubts": array.concat(edits.doubts, [unknown_deployer]),
	"message": sprintf("the pods of %s will keep the old data of %s: %s, and nothing restarts them", [readers, input.object.title, edits.what]),
	"object": input.object,
	"at": input.at,
	"label": "pods read this only when they start",
	"evidence": array.concat([read_by(reader) | some reader in array.slice(input.readers, 0, 5)], edits.evidence),
	"fixes": [{"title": restart}],
} if input.subject == "stale_config"

readers := input.readers[0].workload.title if count(input.readers) == 1

else := sprintf("%s and %s", [input.readers[0].workload.title, words.counted(count(input.readers) - 1, "other workload")])

read_by(reader) := {"name": "read by", "text": sprintf("%s, %s", [reader.workload.title, ways[reader.how]]), "at": reader.at}

ways := {
	"environment": "as environment variables",
	"subPath": "as a file mounted by subPath",
	"initContainer": "as a copy that an init container makes",
}

restart := "put a checksum of it in an annotation of the pod template" if input.step.tool in {"helm", "helm_release", "flux-helm", "terraform", "kubernetes_manifest", "kubectl_manifest"}

else := "let a generator of Kustomize put a hash in its name, or change an annotation of the pod template along with it" if input.step.tool in {"kustomize", "flux", "argocd"}

else := "run kubectl rollout restart after the apply, or change an annotation of the pod template along with it"

findings contains {
	"impact": "conditional",
	"doubts": array.concat(edits.doubts, [unknown_deployer]),
	"message": skipped,
	"object": input.object,
	"at": input.at,
	"label": "the deploy will pass all the same",
	"evidence": edits.evidence,
	"fixes": [{"title": way_through}],
} if input.subject == "skipped_change"

skipped := sprintf("the change to %s will not arrive: %s, and %s", [input.object.title, input.changes[0], input.why]) if count(input.changes) > 0

else := sprintf("%s will not be installed: %s", [input.object.title, input.why])

way_through := "set upgrade.crds: CreateReplace on the HelmRelease" if [input.cause, input.step.tool] == ["install-only", "flux-helm"]

else := {
	"install-only": "apply the chart's crds/ with kubectl apply --server-side before the upgrade",
	"not-sent": "make the change with kubectl, or have Terraform replace the resource with -replace",
	"stays-headless": "give the Service a new name, or delete it just before this deploy",
	"merged-port": "deploy it with server-side apply, or give the new port another number",
	"lost-variable": "deploy it with server-side apply, or deploy once more so that the variable comes back",
}[input.cause]

unknown_deployer := {"text": "nothing in view deploys it, so its deployer may see to this"} if is_unknown

else := null

is_unknown if input.step.tool == ""

is_unknown if {
	input.step.guessed
	input.step.tool != "flux"
}
