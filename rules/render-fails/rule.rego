# METADATA
# title: A chart, an overlay or a GitOps path cannot be built
# custom:
#   group: admission
#   severity: error
#   subjects: [build_failure]
package rolllint.rules.render_fails

import data.rolllint.fix

findings contains {
	"impact": impact,
	"message": sprintf("%s: %s%s", [outcome, words.cause, condition]),
	"at": input.at,
	"label": words.label,
	"evidence": [related, deployer],
	"doubts": [tolerated, given_up, generator, unreached, far_fetched],
	"fixes": [{"title": words.advice, "changes": [fix.edits(input.cure)]}],
}

impact := "certain" if input.switch == ""

else := "conditional"

condition := concat("", [sprintf(", under %s", [input.switch]) | input.switch != ""])

outcome := sprintf("chart %q does not render", [input.built]) if input.of == "chart"

else := "the overlay does not build" if input.of == "overlay"

else := sprintf("Helmfile stops in the environment %s", [input.built]) if input.of == "helmfile"

else := "nothing is deployed from this path" if input.of == "path"

else := "the manifest cannot be applied"

words := {
	"cause": sprintf("%s is not in the repository, and nothing in view writes it", [input.name]),
	"label": "not found",
	"advice": missing_advice,
} if input.fault == "missing-file"

else := {
	"cause": sprintf("the output is not YAML (%s)", [input.detail]),
	"label": "the parser stops here",
	"advice": "correct the indentation or the quoting, here or in the lines above",
} if input.fault == "not-yaml"

else := {
	"cause": sprintf("a document has no %s", [name_or("kind")]),
	"label": "the document starts here",
	"advice": sprintf("give it its %s, and check that no comment or stray --- has cut that off", [name_or("kind")]),
} if input.fault == "no-kind"

else := {
	"cause": "inside range or with, the dot is the current item, and the helper that gets it needs the chart's root",
	"label": "the dot is not the root here",
	"advice": "pass $ in place of the dot",
} if {
	input.fault == "lost-root"
	input.name == "."
}

else := {
	"cause": sprintf("inside range or with, the dot is the current item, which has no %s", [input.name]),
	"label": "the dot is not the root here",
	"advice": sprintf("write $%s in place of %s", [input.name, input.name]),
} if input.fault == "lost-root"

else := {
	"cause": sprintf("the template reads a field of the value %q, which is not set", [input.name]),
	"label": "nil pointer",
	"advice": unset_advice,
} if input.fault == "nil-value"

else := {
	"cause": sprintf("no template is defined as %q", [input.name]),
	"label": "not defined",
	"advice": "define it, or correct the name",
} if input.fault == "no-template"

else := {
	"cause": concat("", ["it refuses these values", concat("", [sprintf(" with %q", [input.detail]) | input.detail != ""])]),
	"label": "these values are refused",
	"advice": refused_advice,
} if input.fault == "refused"

else := {
	"cause": sprintf("values.schema.json refuses %s, as %s", [name_or("the values"), input.detail]),
	"label": "refused by the schema",
	"advice": "correct the value, or the schema",
} if input.fault == "schema"

else := {
	"cause": sprintf("%s changes %s, which is not among its objects", [input.detail, input.name]),
	"label": "no such object",
	"advice": "correct its apiVersion, kind, name or namespace, or add the object to the resources",
} if input.fault == "no-target"

else := {
	"cause": sprintf("the key %q is written twice in one map, which Kustomize refuses", [input.name]),
	"label": "written again here",
	"advice": "keep one of the two",
} if input.fault == "repeated-key"

else := {
	"cause": sprintf("it gets %s twice", [input.name]),
	"label": "brought in again here",
	"advice": "list it once, or make the second one a patch",
} if input.fault == "repeated-object"

else := {"cause": input.detail, "label": "the build stops here", "advice": sprintf("correct the %s", [input.of])}

name_or(fallback) := fallback if input.name == ""

else := input.name

missing_advice := "put a space before the #, or it starts no comment" if contains(input.name, "# ")

else := "correct the path, add it to the repository, or drop what names it"

unset_advice := sprintf("rename %s in the values, if it is meant to be %s", [input.detail, input.name]) if input.detail != ""

else := sprintf("set %s, or give it a default in values.yaml", [input.name])

refused_advice := sprintf("pass a value for %s", [input.name]) if input.name != ""

else := "pass the values that the chart asks for"

related := null if input.related == ""

else := {"name": "template", "text": "refuses them here", "at": input.related} if input.fault == "refused"

else := {"name": "first", "text": "is here", "at": input.related} if input.fault in {"repeated-key", "repeated-object"}

else := {"name": "related", "text": "this line leads to the fault", "at": input.related}

deployer := {"name": "deployer", "text": input.step.title, "at": input.step.at} if input.step.guessed == false

else := null

tolerated := {"text": "the step's failure is ignored, so it may be expected", "at": input.tolerated} if input.tolerated != ""

else := null

given_up := {"text": "only this environment needs the file, and it may be out of use", "unless_new": true} if {
	[input.of, input.fault] == ["helmfile", "missing-file"]
	input.built != "default"
} else := null

generator := {"text": "the chart gives no object at all, so it may be only for helm template", "unless_new": true} if {
	[input.of, input.fault] == ["chart", "no-kind"]
	input.step.guessed
	input.makes_nothing
} else := null

unreached := {"text": "steps here deploy other overlays, and none is seen to lead to this one", "unless_new": true} if input.unreached

else := null

far_fetched := {"text": "it takes four switches or more, which nobody may turn on together", "unless_new": true} if count(split(input.switch, ",")) > 3

else := {"text": "it is behind a switch of a subchart, which this chart may never use", "unless_new": true} if {
	input.switch != ""
	input.in_subchart
} else := null
