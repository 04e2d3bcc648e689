package ci

import (
	"slices"
	"strings"
)

// HasWord reports whether a name such as "setup-helm" has one of some words.
func HasWord(name string, words ...string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("/-_.", r) }),
		func(word string) bool { return slices.Contains(words, word) })
}

// MayDeploy reports whether the name of something out of view, such as an action
// or an orb, says that it may deploy or wait.
func MayDeploy(name string) bool {
	return HasWord(name, "deploy", "deployer", "deployment", "rollout", "wait", "helm", "helmfile", "kubectl", "k8s", "kubernetes",
		"openshift", "argo", "argocd", "flux", "skaffold", "werf", "pulumi", "cluster", "e2e", "smoke", "verify") &&
		!HasWord(name, "setup", "installer", "login", "auth", "credentials", "context", "lint", "docs", "pages")
}

// MentionsClient reports whether a script names kubectl, oc or helm.
func MentionsClient(script string) bool {
	for word := range strings.FieldsFuncSeq(script, func(r rune) bool { return strings.ContainsRune(" \t\n\"'/(`;|&", r) }) {
		if word == "kubectl" || word == "oc" || word == "helm" {
			return true
		}
	}
	return false
}
