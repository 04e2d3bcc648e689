# METADATA
# title: A name leads to a key, a port or an object that is not there
# custom:
#   group: admission
#   severity: error
#   subjects: [missing_key, missing_port, missing_object]
package rolllint.rules.broken_reference

import data.rolllint.fix
import data.rolllint.words

# A key that a ConfigMap or a Secret lacks.
findings contains {
	"impact": key_impact,
	"message": sprintf(key_message, [title(user), input.key, input.target.title]),
	"object": at_fault(user),
	"at": words.first_place([input.edited, user.at, input.holder.at]),
	"label": edited_or(sprintf("this change takes the key %q away", [input.key]), "no such key"),
	"doubts": [idle(input.users), asks_for_values, filled_by_hand, left_over],
	"evidence": array.concat([{"name": "keys", "text": keys, "at": input.holder.at}, read_at(user.at)], others),
	"fixes": [
		renaming(input.users, "read the key"),
		adding_key,
		without_key,
	],
} if {
	input.subject == "missing_key"
	user := input.users[0]
}

is_empty_secret if [input.holder.kind, input.count, input.edited] == ["Secret", 0, ""]

filled_by_hand := {"text": "an empty Secret is often filled outside the repository", "unless_new": true} if is_empty_secret

else := null

adding_key := {"title": sprintf("have something fill the Secret, and list %q under provided in .rolllint.yaml", [pattern])} if is_empty_secret

else := {"title": sprintf("read a key that it has, or add this one to the %s", [input.holder.kind])}

without_key := {"title": "if the pods can do without it, remove the mount"} if input.mounted

else := {"title": "if the pods can do without it, set optional: true"}

key_impact := "conditional" if input.mounted

else := "certain"

left_over := {
	"text": "the pods start all the same, and the mount may be left over from a file that is no longer read",
	"unless_new": input.count <= 3,
} if {
	input.mounted
	input.meant == ""
	input.edited == ""
} else := null

key_message := "%s mounts the key %q, which %s does not have, so it gets an empty folder in place of the file" if input.mounted

else := "%s reads the key %q, which %s does not have, so its pods cannot start"

keys := "it has none" if input.count == 0

else := concat(", ", input.has) if input.count == count(input.has)

else := sprintf("%s and %d more", [concat(", ", input.has), input.count - count(input.has)])

asks_for_values := {"text": "the chart may fill it from values that its user gives"} if {
	input.users[0].step.tool == "helm"
	input.users[0].step.guessed
	input.count == 0
} else := null

# A port that a probe names.
findings contains {
	"impact": "certain",
	"message": sprintf(
		"the %s of %s names the port %q, which the container %q does not have, so %s",
		[first.kind, input.object.title, input.port, input.container, probe_outcomes[first.kind]],
	),
	"object": input.object,
	"at": words.first_place([input.edited, first.at, input.object.at]),
	"label": edited_or(sprintf("this change takes the name %q away", [input.port]), "no port of this container has this name"),
	"evidence": array.concat([ports, neighbour, read_at(first.at)], [{"name": "same port", "text": probe.kind, "at": probe.at} | some probe in rest]),
	"fixes": [
		renaming([{"object": input.object, "path": probe.path} | some probe in input.probes], "use the port"),
		{"title": "give the port's number, or give the container a port of that name"},
	],
} if {
	input.subject == "missing_port"
	first := input.probes[0]
	rest := array.slice(input.probes, 1, count(input.probes))
}

probe_outcomes := {
	"startupProbe": "it never counts as started",
	"readinessProbe": "its pods are never ready",
	"livenessProbe": "the probe never runs",
}

ports := {"name": "ports", "text": concat(", ", input.has)} if count(input.has) > 0

else := null

neighbour := {"name": "other container", "text": "has a port of this name, but a probe sees only its own", "at": input.neighbour} if {
	input.neighbour != ""
} else := null

# An object that is not there.
findings contains {
	"impact": impact,
	"message": sprintf("%s %s %s, %s, so %s", [title(user), verbs[input.role], needed, reasons[input.cause], outcome]),
	"object": at_fault(user),
	"at": words.first_place([edited, user.at, at_fault(user).at]),
	"label": labels[input.cause],
	"doubts": [idle(input.users), applied_apart, brought],
	"evidence": array.concat([sign, read_at(user.at), lingers], others),
	"fixes": [renaming(input.users, "use the name"), {"title": advice[input.cause]}, provided],
} if {
	input.subject == "missing_object"
	user := input.users[0]
}

by_change if input.cause in {"removed", "renamed"}

is_target if input.role in {"autoscaler", "wait"}

edited := input.shown if by_change

else := object.get(input, "edited", "")

# A Secret that only leaves the repository is often meant to be made by hand from now on.
impact := "conditional" if {
	input.cause == "removed"
	input.target.kind == "Secret"
	input.lingers != ""
} else := "certain" if {
	by_change
} else := "certain" if {
	is_target
} else := "conditional"

applied_apart := {"text": "no deployer is in view, and a Namespace is often applied apart"} if {
	input.cause == "left-out"
	input.role == "namespace"
	input.users[0].step.guessed
} else := null

brought := {"text": "the chart may expect its user to create it", "unless_new": true} if left_to_user

else := null

left_to_user if input.cause == "not-rendered"

left_to_user if {
	input.cause == "near-name"
	input.role == "pod"
	[input.users[0].step.tool, input.users[0].step.guessed] == ["helm", true]
}

verbs := {"pod": "needs", "class": "needs", "namespace": "is in", "input": "reads", "autoscaler": "scales", "wait": "waits for"}

needed := sprintf("%s in %q", [input.target.title, input.target.namespace]) if input.cause == "other-namespace"

else := input.target.title

other := object.get(input, "other", {"title": "", "name": "", "namespace": "", "kind": ""})

reasons := {
	"removed": "which this change removes",
	"renamed": renamed,
	"near-name": sprintf("but the deploy creates %q", [other.name]),
	"other-namespace": sprintf("but the deploy creates it in %q", [other.namespace]),
	"other-kind": sprintf("but the deploy creates a %s of that name", [other.kind]),
	"unlisted": "whose file no kustomization lists",
	"left-out": sprintf("which %s leaves out", [input.environment]),
	"not-rendered": "which its chart does not render with these values",
	"new-cluster": "which nothing creates on this new cluster",
}

renamed := sprintf("which this change renames to %q", [other.name]) if other.name != input.target.name

else := sprintf("which this change moves to the namespace %q", [other.namespace])

outcome := sprintf("%s on a new cluster", [outcomes[input.role]]) if input.lingers != ""

else := outcomes[input.role]

outcomes := {
	"pod": "its pods cannot start",
	"class": "nothing serves it",
	"namespace": "it cannot be created",
	"input": "it cannot be applied",
	"autoscaler": "it scales nothing",
	"wait": "the wait fails",
}

labels := {
	"removed": sprintf("%s is gone with this edit", [input.target.title]),
	"renamed": sprintf("it was %q", [was]),
	"near-name": "nothing has this name",
	"other-namespace": "it is not in this namespace",
	"other-kind": sprintf("no %s has this name", [input.target.kind]),
	"unlisted": "it is declared, but not deployed",
	"left-out": "this environment does not have it",
	"not-rendered": "the chart names it after the release, but does not create it",
	"new-cluster": "nothing creates it",
}

was := input.target.name if other.name != input.target.name

else := sprintf("%s/%s", [input.target.namespace, input.target.name])

sign := {"name": "cluster", "text": "created by this deploy, so nothing is there before it", "at": input.shown} if {
	input.cause == "new-cluster"
} else := {"name": "declared", "text": sprintf("%s, which %s includes", [input.source.title, input.sibling]), "at": input.source.at} if {
	input.cause == "left-out"
} else := {"name": "declared", "text": input.source.title, "at": input.source.at} if {
	input.source
} else := null

lingers := {"name": "for now", "text": sprintf("a cluster that has it keeps it: %s", [input.lingers])} if input.lingers != ""

else := null

others := [{"name": "also", "text": title(user), "at": user.at} | some i, user in input.users; i > 0]

advice := {
	"removed": "keep it, or take out what names it",
	"renamed": "keep the old name, or change every reference with it",
	"near-name": "give both the same name",
	"other-namespace": "create it in this namespace too, or move it here if nothing else uses it",
	"other-kind": sprintf("name the kind %s", [other.kind]),
	"unlisted": "move it to a listed file, or list its own under resources if all that it holds should run",
	"left-out": "include it in this environment too",
	"not-rendered": "render it and the reference under the same condition",
	"new-cluster": "create it in the same deploy",
}

provided := {"title": sprintf("if it is made outside the repository, list %q under provided in .rolllint.yaml", [pattern])}

pattern := concat("/", [input.target.kind, input.target.namespace, input.target.name]) if input.target.namespace != ""

else := concat("/", [input.target.kind, input.target.name])

# Shared by all three.
at_fault(user) := object.get(user, "object", user.step)

title(user) := at_fault(user).title

edited_or(text, _) := text if edited != ""

edited_or(_, text) := text if edited == ""

read_at(place) := {"name": "named", "text": "here", "at": place} if edited != ""

else := null

idle(users) := {"text": "it has no replicas, or is suspended"} if {
	every user in users {
		user.idle
	}
} else := null

renaming(users, verb) := {
	"title": sprintf("%s %q", [verb, input.meant]),
	"changes": [fix.set_field(user.object, user.path, input.meant) | editable(users); some user in users],
} if {
	input.meant != ""
} else := null

editable(users) if {
	every user in users {
		count(user.path) > 0
		not user.object.inferred
	}
}
