# METADATA
# title: A deploy leaves the pod template as it was, so the old pods keep running
# custom:
#   group: proof
#   severity: warning
#   strikes: update
#   subjects: [stray_checksum, same_tag, stale_copy]
package rolllint.rules.deploy_changes_no_pod

findings contains {
	"message": sprintf("a config change restarts no pod of %s: %q is on the workload, not on its pod template", [input.object.title, input.key]),
	"object": input.object,
	"at": input.at,
	"label": "only a change to the template starts a rollout",
	"fixes": [{"title": "move the annotation to spec.template.metadata.annotations"}],
} if input.subject == "stray_checksum"

findings contains {
	"message": sprintf("a change to %s never reaches the pods of %s: an init container copies it once, and nothing restarts them", [input.config.title, input.object.title]),
	"object": input.object,
	"at": input.at,
	"label": "only an init container mounts this",
	"evidence": [
		{"name": "config", "text": input.config.title, "at": input.config.at},
		{"name": "template", "text": "has no checksum of it", "at": input.template},
		{"name": "compare", "text": "other pods of this deploy restart by a checksum", "at": input.precedent},
	],
	"fixes": [{"title": "put a checksum of its data in an annotation of the pod template"}],
} if input.subject == "stale_copy"

findings contains {
	"doubts": doubts,
	"message": sprintf("%s keeps its old pods: every run pushes and deploys the same tag, %s", [input.target.title, input.image]),
	"object": input.target,
	"at": input.step.at,
	"label": "from the second run on, this changes nothing",
	"evidence": [{"name": "pushed", "text": input.image, "at": input.push.at}, written],
	"fixes": [
		{"title": "tag the image with the commit, or deploy it by digest"},
		{"title": "run kubectl rollout restart and then rollout status, with imagePullPolicy: Always"},
	],
} if input.subject == "same_tag"

doubts contains {"text": "the tag is a version or a default, which someone may change between runs", "at": input.push.at} if not input.sure

written := {"name": "deployed", "text": "the same text on every run", "at": input.image_at} if input.image_at != ""

else := null
