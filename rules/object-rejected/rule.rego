# METADATA
# title: The API server refuses the object, or drops a part of it
# custom:
#   group: admission
#   severity: error
#   subjects: [refusal]
package rolllint.rules.object_rejected

import data.rolllint.fix
import data.rolllint.words

findings contains {
	"impact": impact,
	"message": fault.message,
	"object": input.object,
	"at": input.at,
	"cause": words.first_place([input.cause, input.at]),
	"label": object.get(fault, "label", ""),
	"evidence": array.concat(object.get(fault, "evidence", []), [sender]),
	"doubts": input.doubts,
	"fixes": fault.fixes,
}

impact := "certain" if input.refused == "yes"

else := "conditional"

title := input.object.title

deployer := input.step.deployer

refuses(why) := sprintf("the API server refuses %s: %s", [title, why])

sender := {"name": "sent by", "text": input.step.title, "at": input.step.at} if {
	input.step.tool in {"kubectl", "kustomize", "helm", "helm_release", "argocd", "flux", "flux-helm"}
	[input.step.tool, input.step.guessed] != ["helm", true]
} else := null

definition := {"name": "CRD", "text": "defines the kind", "at": input.other} if input.other != ""

else := null

cluster := {"name": "cluster", "text": sprintf("Kubernetes %s", [input.cluster.value]), "at": input.cluster.at} if input.cluster.known

else := {"name": "cluster", "text": "its version is not known: set kubernetes.version in .rolllint.yaml"}

fault := {
	"message": unknown_field[input.refused],
	"label": did_you_mean,
	"evidence": [definition],
	"fixes": [rename, {"title": moving}],
} if {
	input.reason == "unknown-field"
}

else := {
	"message": removed_api[input.refused],
	"label": sprintf("removed in Kubernetes %s", [input.version]),
	"evidence": [cluster],
	"fixes": [move_api],
} if {
	input.reason == "removed-api"
}

else := {
	"message": refuses(sprintf("no matches for kind %q in version %q", [input.object.kind, input.name])),
	"label": did_you_mean,
	"evidence": [definition],
	"fixes": [move_api],
} if {
	input.reason == "no-such-kind"
}

else := {
	"message": sprintf("%s has the key %q twice, and the earlier value is lost", [title, input.name]),
	"label": "only this one is sent",
	"fixes": [{"title": concat("", ["remove the first, or move what should take effect from it into this one", concat("", [`; two objects need "---" between them` | count(input.path) > 0])])}],
} if {
	input.reason == "repeated-key"
}

else := {
	"message": repeated_entry[input.refused],
	"label": "this is the second",
	"evidence": [{"name": "first", "text": input.name, "at": input.other}],
	"fixes": [{"title": "keep the second, which is the one in use; after client-side apply or Helm 3, check that the live object still has it"}],
} if {
	input.reason == "repeated-entry"
}

else := {
	"message": refuses(input.text),
	"label": sprintf("client-side apply copies all %s of it into an annotation", [input.name]),
	"fixes": [{"title": server_side}],
} if {
	input.reason == "too-large"
}

else := {
	"message": sprintf("kubectl cannot apply %s, which has generateName and no name", [title]),
	"fixes": [{"title": "use kubectl create, or give it a name"}],
} if {
	input.reason == "generated-name"
}

else := {
	"message": sprintf("%s loses all its labels under Flux, as %q is not a string", [title, input.name]),
	"label": label,
	"fixes": [object.union(replace, {"safe": false})],
} if {
	[input.reason, input.refused] == ["wrong-type", "no"]
}

else := {
	"message": sprintf("Kubernetes %s refuses %s: %s", [input.version, title, input.text]),
	"evidence": [cluster],
	"fixes": [advice],
} if {
	input.version != ""
}

else := {"message": refuses(input.text), "label": label, "evidence": [definition], "fixes": [replace, advice]}

unknown_field := {
	"yes": refuses(input.text),
	"maybe": sprintf("%s has an %s, which the API server drops, or refuses under kubectl or server-side apply", [title, input.text]),
	"no": sprintf("%s has an %s, which is dropped when %s sends it", [title, input.text, deployer]),
}

removed_api := {
	"yes": refuses(sprintf("Kubernetes %s no longer serves %s", [object.get(input.cluster, "value", ""), input.name])),
	"maybe": sprintf("%s uses %s, which no cluster has served since Kubernetes %s", [title, input.name, input.version]),
}

repeated_entry := {
	"yes": refuses(sprintf("%s has duplicate entries for %q, which server-side apply does not allow", [input.text, input.name])),
	"maybe": sprintf("%s has %q twice in %s: server-side apply, as in Helm 4, refuses that, and otherwise the last one wins", [title, input.name, input.text]),
	"no": sprintf("%s has %q twice in %s, and the first value is lost", [title, input.name, input.text]),
}

server_side := "add the sync option ServerSideApply=true, or Replace=true before Argo CD 2.5" if input.step.tool == "argocd"

else := "set server_side_apply = true" if input.step.tool == "kubectl_manifest"

else := "apply it with --server-side"

did_you_mean := sprintf("did you mean %q?", [input.meant]) if input.meant != ""

else := ""

label := "without quotes this is not a string" if [input.reason, input.expected, input.meant != ""] == ["wrong-type", "string", true]

else := sprintf("this must be of type %s", [input.expected]) if input.reason == "wrong-type"

else := did_you_mean

rename := {
	"title": sprintf("rename it to %s, which makes the setting take effect", [input.meant]),
	"changes": [fix.rename_field(input.object, input.path, input.meant) | input.proven],
} if {
	input.meant != ""
} else := null

set(value) := [fix.set_field(input.object, input.path, value) | input.proven]

move_api := {"title": sprintf("use %s", [input.meant]), "changes": set(input.meant)} if input.proven

else := {"title": sprintf("use %s, and check its fields against that version", [input.meant])} if input.meant != ""

else := {"title": "move to the API that has replaced it, or remove the object"}

replace := null if input.meant == ""

else := {"title": "put it in quotes; in a template, pipe it to quote", "safe": true, "changes": set(input.meant)} if {
	[input.reason, input.expected] == ["wrong-type", "string"]
}

else := {"title": "take the quotes off", "safe": true, "changes": set(json.unmarshal(input.meant))} if input.reason == "wrong-type"

else := {"title": sprintf("write %s", [input.meant]), "changes": set(input.meant)}

advice := null if input.meant != ""

else := {"title": object.get(
	{
		"required": "add what is missing",
		"not-found": "declare it in the pod, or use a name that the pod declares",
		"duplicate": "remove one of the two, or give it another name",
		"forbidden": "remove it, or change what it conflicts with",
	},
	input.reason,
	"write a value that the field allows",
)}

moving := sprintf("move it under %s, if it is meant for that", [input.home]) if input.home != ""

else := "move it to where it belongs, or remove it if it is not needed"
