# What the rules on image pulls share.
package rolllint.pull

# evidence gives each image's size with its source, and how a prepuller falls short.
evidence(pull) := array.concat(
	[item |
		some image in pull.images
		some item in [size(pull, image), prepuller(image)]
	],
	[{"name": "prepuller", "text": sprintf("%s does not pull it", [other.title]), "at": other.at} | some other in pull.bystanders],
)

size(pull, image) := {"name": "image", "text": sprintf("%s%s: %s", [name, image.size, image.why]), "at": image.why_at} if {
	name := concat("", [sprintf("%s, ", [image.reference]) | count(pull.images) > 1])
}

prepuller(image) := {"name": "prepuller", "text": image.prepuller.text, "at": image.prepuller.at} if image.prepuller

else := null

bar(name, pull, estimate) := {
	"name": name, "least": estimate.least, "most": estimate.most,
	"text": sprintf("%s, at %v to %v s per GB", [estimate.text, pull.fast, pull.slow]),
}

# prepull_fix is advice: the next step for the largest image.
prepull_fix(pull) := {"title": sprintf("make %s pull this very reference on %s, and wait for it first", [puller.title, where(pull)])} if {
	puller := pull.images[0].prepuller
	puller.same != "yes"
}

else := {"title": sprintf("wait for the rollout of %s before this one starts", [puller.title])} if {
	puller := pull.images[0].prepuller
	puller.covers == "yes"
}

else := {"title": sprintf("prepull the image on %s, and wait for that first", [where(pull)])}

where(pull) := "every node" if pull.nodes == "any node"

else := pull.nodes
