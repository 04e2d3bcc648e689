# METADATA
# title: A Service or a route leads to no pod
# custom:
#   group: admission
#   severity: error
#   subjects: [target_port, empty_service, broken_backend]
package rolllint.rules.service_unreachable

import data.rolllint.fix
import data.rolllint.words

# A targetPort that no container declares.
findings contains {
	"impact": port_impact,
	"message": sprintf(port_message, [input.service.title, input.port, input.workload.title]),
	"object": input.service,
	"at": words.first_place([input.edited, input.at, input.service.at]),
	"label": edited_or(port_edit, "no container declares this port"),
	"doubts": [headless, unused],
	"evidence": [{"name": "declared", "text": listed(input.has), "at": input.declared}, written("target")],
	"fixes": [renaming(input.service, "send to"), {"title": "give the Service and the container the same port"}],
} if input.subject == "target_port"

port_impact := "certain" if input.named

else := "conditional" if input.edited != ""

else := "advisory"

port_message := "%s sends to the port %q, which %s does not have, so it has no endpoints there" if input.named

else := "%s sends to the port %s, which %s does not declare, so nothing may listen there"

port_edit := sprintf("this change takes %s away", [input.was]) if input.is == ""

else := sprintf("it was %s, and is now %s", [input.was, input.is])

headless := {"text": "a headless Service is often used only for the names of its pods"} if input.headless

else := null

unused := {"text": "the Service's other ports work, and nothing may use this one", "unless_new": true} if {
	input.others_served
	input.meant == ""
} else := {"text": "nothing may scrape this port while metrics are off", "unless_new": true} if {
	contains(concat(" ", [input.port, input.service.name]), "metrics")
	input.meant == ""
} else := {"text": "the pods declare no port at all, so the Service may be left from a scaffold", "unless_new": true} if {
	count(input.has) == 0
} else := null

# A selector that matches no pod.
findings contains {
	"impact": "conditional",
	"message": sprintf("%s selects no pod, as %s", [input.service.title, why_empty]),
	"object": input.service,
	"at": words.first_place([input.edited, input.at, input.service.at]),
	"label": edited_or(selector_edit, "no pod matches this"),
	"evidence": [pods, written("selector")],
	"fixes": [reselecting, {"title": selector_advice}],
} if input.subject == "empty_service"

why_empty := sprintf("this change removes %s", [input.lost]) if not input.workload

else := sprintf("%s is now in another namespace", [input.workload.title]) if input.key == ""

else := sprintf("it wants %s=%s and %s has %s=%s", [input.key, input.wants, input.workload.title, input.key, input.has]) if input.has

else := sprintf("it wants %s=%s and %s has no such label", [input.key, input.wants, input.workload.title])

selector_edit := "its pods are gone with this edit" if not input.workload

else := sprintf("%s was %s, and the Service had pods", [input.key, input.was]) if input.was != ""

else := "the Service had pods before this edit"

pods := {"name": "pods", "text": input.workload.title, "at": words.first_place([input.label, input.workload.at])} if input.workload

else := null

reselecting := {
	"title": sprintf("select %s=%s", [input.key, input.has]),
	"changes": [fix.set_field(input.service, ["spec", "selector", input.key], input.has) | not contains(input.has, "${")],
} if {
	input.is_slip
} else := null

selector_advice := "give the selector and the pods the same labels" if input.workload

else := "remove the Service too, or point it at the pods that take over"

# A route to a port or a Service that is not there.
findings contains {
	"impact": backend_impact,
	"message": backend_message,
	"object": input.route,
	"at": words.first_place([input.edited, input.at, input.route.at]),
	"label": edited_or(backend_edit, backend_label),
	"doubts": [tolerated],
	"evidence": [service, written("backend")],
	"fixes": [renaming(input.route, "route to"), {"title": backend_advice[input.cause]}],
} if input.subject == "broken_backend"

backend_impact := "certain" if input.cause == "port"

else := "conditional"

backend_message := sprintf("%s routes to the port %s, which %s does not have", [input.route.title, input.port, input.target.title]) if {
	input.cause == "port"
} else := sprintf("%s routes to %s, but the deploy creates %q", [input.route.title, input.target.title, input.service.name]) if {
	input.cause == "near-name"
} else := sprintf("%s routes to %s, which this change renames to %q", [input.route.title, input.target.title, input.service.name]) if {
	input.service.name != input.target.name
} else := sprintf("%s routes to %s, which this change removes", [input.route.title, input.target.title])

backend_edit := sprintf("it was %s", [input.port]) if input.cause == "port"

else := sprintf("%s is gone with this edit", [input.target.title])

backend_label := "the Service has no such port" if input.cause == "port"

else := "no Service has this name"

service := {"name": "ports", "text": listed(input.has), "at": input.service.at} if input.cause == "port"

else := {"name": "declared", "text": input.service.title, "at": input.service.at} if input.service

else := null

tolerated := {"text": "it is the Service's targetPort, which ingress-nginx accepts in its place"} if input.tolerated

else := null

backend_advice := {
	"port": "name a port of the Service, not of its pods",
	"removed": "keep the Service, or change the route with it",
	"near-name": "give both the same name",
}

# Shared by all three.
listed(ports) := concat(", ", ports) if count(ports) > 0

else := "no ports"

edited_or(text, _) := text if input.edited != ""

edited_or(_, text) := text if input.edited == ""

written(name) := {"name": name, "text": "written here", "at": input.at} if input.edited != ""

else := null

renaming(target, verb) := {"title": sprintf("%s %v", [verb, input.meant]), "changes": [fix.set_field(target, input.path, input.meant)]} if {
	input.meant != ""
} else := null
