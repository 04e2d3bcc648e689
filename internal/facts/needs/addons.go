package needs

import (
	"path"
	"slices"
	"strings"

	"github.com/rolllint/rolllint/internal/facts"
	"github.com/rolllint/rolllint/internal/model"
)

// addon is what a well-known chart or install bundle brings.
type addon struct {
	// names are its chart names, which also show in the URL of its bundle.
	names []string
	// groups are API groups, with their subgroups, or "group/Kind".
	groups []string
	// atRunTime marks an operator that creates its CRDs itself, once it runs.
	atRunTime bool
	// precedesPods marks a network plug-in, which is there before any controller can run.
	precedesPods bool
	// intercepts lists what its webhook refuses while it is down: groups, or "group/Kind".
	intercepts []string
	// bystanders are its workloads that do not serve the webhook.
	bystanders []string
	// switchedOff is the value that, when false, removes the webhook.
	switchedOff []string
}

// addons holds those whose names do not follow from their groups, and those with
// a webhook that fails closed by default.
var addons = []addon{
	{
		names: []string{"cert-manager"}, groups: []string{"cert-manager.io"}, intercepts: []string{"cert-manager.io"},
		bystanders: []string{"cert-manager", "cert-manager-cainjector", "cainjector"},
	},
	{names: []string{"metallb"}, groups: []string{"metallb.io"}, intercepts: []string{"metallb.io"}},
	{names: []string{"ingress-nginx"}, intercepts: []string{"networking.k8s.io/Ingress"}, switchedOff: []string{"controller", "admissionWebhooks", "enabled"}},
	{
		names: []string{"aws-load-balancer-controller"}, groups: []string{"elbv2.k8s.aws"},
		intercepts: []string{"/Service", "elbv2.k8s.aws"}, switchedOff: []string{"enableServiceMutatorWebhook"},
	},
	{
		names: []string{"external-secrets"}, groups: []string{"external-secrets.io"}, switchedOff: []string{"webhook", "create"},
		intercepts: []string{"external-secrets.io/SecretStore", "external-secrets.io/ClusterSecretStore", "external-secrets.io/ExternalSecret"},
	},
	{names: []string{"cloudnative-pg"}, groups: []string{"postgresql.cnpg.io"}, intercepts: []string{"postgresql.cnpg.io"}},
	{names: []string{"opentelemetry-operator"}, groups: []string{"opentelemetry.io"}, intercepts: []string{"opentelemetry.io"}},
	{names: []string{"kube-prometheus-stack", "prometheus-operator", "prometheus-operator-crds"}, groups: []string{"monitoring.coreos.com"}},
	{names: []string{"argo-cd"}, groups: []string{"argoproj.io/Application", "argoproj.io/ApplicationSet", "argoproj.io/AppProject"}},
	{names: []string{"argo-rollouts"}, groups: []string{"argoproj.io/Rollout", "argoproj.io/AnalysisTemplate"}},
	{names: []string{"argo-workflows"}, groups: []string{"argoproj.io/WorkflowTemplate", "argoproj.io/CronWorkflow"}},
	{names: []string{"karpenter", "karpenter-crd"}, groups: []string{"karpenter.sh", "karpenter.k8s.aws"}},
	{names: []string{"flux2"}, groups: []string{"toolkit.fluxcd.io"}},
	{names: []string{"istio-base"}, groups: []string{"istio.io"}},
	{names: []string{"kuberay-operator"}, groups: []string{"ray.io"}},
	{names: []string{"kueue"}, groups: []string{"kueue.x-k8s.io"}},
	{names: []string{"grafana-operator"}, groups: []string{"grafana.integreatly.org"}},
	{names: []string{"gateway-helm"}, groups: []string{"gateway.envoyproxy.io"}},
	{names: []string{"victoria-metrics-operator", "victoria-metrics-k8s-stack"}, groups: []string{"operator.victoriametrics.com"}},
	{names: []string{"vpa", "vertical-pod-autoscaler"}, groups: []string{"autoscaling.k8s.io/VerticalPodAutoscaler"}},
	{names: []string{"rook-ceph"}, groups: []string{"ceph.rook.io"}},
	{names: []string{"eck-operator"}, groups: []string{"k8s.elastic.co"}},
	{names: []string{"sealed-secrets"}, groups: []string{"bitnami.com/SealedSecret"}},
	{names: []string{"secrets-store-csi-driver"}, groups: []string{"secrets-store.csi.x-k8s.io"}},
	{names: []string{"traefik"}, groups: []string{"traefik.io", "traefik.containo.us"}},
	{names: []string{"cilium"}, groups: []string{"cilium.io"}, atRunTime: true, precedesPods: true},
	{names: []string{"tigera-operator"}, groups: []string{"operator.tigera.io"}, precedesPods: true},
	{names: []string{"crossplane"}, groups: []string{"pkg.crossplane.io", "apiextensions.crossplane.io"}, atRunTime: true},
}

// chartsWithService create a Service under their default values.
var chartsWithService = []string{
	"argo-cd", "argo-workflows", "cert-manager", "cluster-autoscaler", "dex", "external-dns", "external-secrets", "grafana",
	"ingress-nginx", "istiod", "karpenter", "keda", "kube-prometheus-stack", "kube-state-metrics", "kyverno", "loki",
	"metrics-server", "prometheus", "sealed-secrets", "traefik", "vault", "velero",
}

func covers(patterns []string, object *model.Object) bool {
	group := object.Group()
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return pattern == group+"/"+object.Kind || pattern == group || strings.HasSuffix(group, "."+pattern)
	})
}

// install is something whose objects are out of view: a remote chart, a bundle
// at a URL, or an operator's Subscription.
type install struct {
	Party
	// names are the chart's name, or the parts of the URL.
	names []string
	addon addon
}

var installs = facts.PerUnit(func(u *facts.Unit) []install {
	var found []install
	add := func(party Party, names ...string) {
		in := install{Party: party, names: names}
		for _, known := range addons {
			if slices.ContainsFunc(known.names, func(name string) bool { return slices.Contains(names, name) }) {
				in.addon = known
			}
		}
		found = append(found, in)
	}
	for _, step := range u.Steps {
		switch {
		case !takesEffect(step):
		case step.Release != nil && step.Release.Remote && step.Release.Chart == "base":
			// Istio's chart has this name, and only the release's says whose base it is.
			add(releaseParty(step), strings.ToLower(string(step.Release.Name)))
		case step.Release != nil && step.Release.Remote:
			add(releaseParty(step), strings.ToLower(string(step.Release.Chart)))
		case !traitsOf(step).Helm && step.Release == nil:
			for _, unseen := range step.Unseen {
				if _, address, isURL := strings.Cut(strings.ToLower(string(unseen)), "://"); isURL && !strings.Contains(address, "example") && !strings.Contains(address, "sample") &&
					!strings.HasSuffix(address, "/namespace.yaml") {
					add(Party{Step: step, Title: unseen.String()}, strings.FieldsFunc(address, func(r rune) bool { return strings.ContainsRune("/.?=", r) })...)
				}
			}
		}
	}
	for _, subscription := range u.OfKind("Subscription") {
		if subscription.Group() == "operators.coreos.com" {
			name := strings.TrimSuffix(string(subscription.Body.Get("spec", "name").Str()), "-operator")
			add(objectParty(subscription), name+"-operator")
		}
	}
	return found
})

// vague words of an API group say nothing of who brings it.
var vague = []string{
	"k8s", "x-k8s", "kubernetes", "openshift", "github", "githubusercontent", "google", "amazonaws", "aws", "azure", "microsoft", "redhat",
	"example", "operator", "operators", "apps", "app", "api", "config", "core", "cluster", "cloud", "network", "networking",
	"monitoring", "storage", "security", "policy", "gateway", "controller", "system", "helm", "install", "coreos", "grafana",
}

// brings reports whether the install adds an object's kind. Its name must be the
// organisation's in the API group, or an operator's that shares a word with it.
func (in install) brings(object *model.Object) bool {
	if in.Step.Release != nil && leavesOutCRDs(in.Step.Release.Values) {
		return false
	}
	if len(in.addon.names) > 0 {
		return covers(in.addon.groups, object)
	}
	labels := strings.Split(object.Group(), ".")
	labels = labels[:len(labels)-1]
	return slices.ContainsFunc(in.names, func(name string) bool {
		for _, suffix := range []string{"-operator", "-crds", "-crd", "-controller", "-base"} {
			if stem, found := strings.CutSuffix(name, suffix); found {
				return slices.ContainsFunc(append(strings.Split(stem, "-"), stem), func(word string) bool {
					return slices.Contains(labels, word) && !slices.Contains(vague, word)
				})
			}
		}
		return name == labels[len(labels)-1] && !slices.Contains(vague, name)
	})
}

// isDefinitionOf reports whether the install is a URL of the CRD of an object's kind,
// by the name that controller-gen gives such a file: "group_plural.yaml".
func (in install) isDefinitionOf(object *model.Object) bool {
	plural, found := strings.CutPrefix(strings.TrimSuffix(path.Base(in.Title), ".yaml"), object.Group()+"_")
	return found && slices.Contains(pluralsOf(object), plural)
}

// pluralsOf returns the names that the resource of an object's kind may have.
func pluralsOf(object *model.Object) []string {
	kind := strings.ToLower(object.Kind)
	return []string{kind + "s", kind + "es", strings.TrimSuffix(kind, "y") + "ies"}
}

// mayBring is the weaker sign, for a chart that is not well known: a word of its
// name, or the whole without dashes, is in the API group.
func (in install) mayBring(object *model.Object) bool {
	if in.Step.Release == nil || len(in.addon.names) > 0 || leavesOutCRDs(in.Step.Release.Values) {
		return false
	}
	// These hold instances, and leave the kinds to their operator's chart.
	words := strings.Split(in.names[0], "-")
	if slices.Contains([]string{"cluster", "instance", "tenant", "policies", "config", "exporter", "ui"}, words[len(words)-1]) {
		return false
	}
	labels := strings.Split(object.Group(), ".")
	return slices.ContainsFunc(append(words, strings.Join(words, "")), func(word string) bool {
		return slices.Contains(labels[:len(labels)-1], word) && !slices.Contains(vague, word)
	})
}

func leavesOutCRDs(values *model.Value) bool {
	switches := []*model.Value{values.Get("installCRDs"), values.Get("crds", "enabled"), values.Get("crds", "install"), values.Get("crds", "create")}
	is := func(on bool) bool {
		return slices.ContainsFunc(switches, func(v *model.Value) bool { return v.AsBool().Is(on) })
	}
	return is(false) && !is(true)
}
