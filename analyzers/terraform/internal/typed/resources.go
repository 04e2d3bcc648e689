// Package typed translates between the typed resources of the Kubernetes provider
// and the API. The provider follows the API's Go types closely, so these serve as
// its schema.
package typed

import (
	"reflect"
	"strings"

	admission "k8s.io/api/admissionregistration/v1"
	apps "k8s.io/api/apps/v1"
	autoscaling "k8s.io/api/autoscaling/v1"
	autoscaling2 "k8s.io/api/autoscaling/v2"
	batch "k8s.io/api/batch/v1"
	certificates "k8s.io/api/certificates/v1"
	core "k8s.io/api/core/v1"
	discovery "k8s.io/api/discovery/v1"
	networking "k8s.io/api/networking/v1"
	networkingbeta "k8s.io/api/networking/v1beta1"
	node "k8s.io/api/node/v1"
	policy "k8s.io/api/policy/v1"
	rbac "k8s.io/api/rbac/v1"
	scheduling "k8s.io/api/scheduling/v1"
	storage "k8s.io/api/storage/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Resource is a resource type that makes one kind of object.
type Resource struct {
	APIVersion string
	Kind       string
	Namespaced bool
	Shape      Shape
}

func namespaced[T any](apiVersion string) Resource {
	t := reflect.TypeFor[T]()
	return Resource{APIVersion: apiVersion, Kind: t.Name(), Namespaced: true, Shape: Shape{t}}
}

func clusterWide[T any](apiVersion string) Resource {
	resource := namespaced[T](apiVersion)
	resource.Namespaced = false
	return resource
}

type (
	// APIService stands in for a type of another Go module.
	APIService struct {
		Metadata meta.ObjectMeta `json:"metadata"`
		Spec     struct {
			Group   string                     `json:"group"`
			Version string                     `json:"version"`
			Service admission.ServiceReference `json:"service"`
		} `json:"spec"`
	}
	// PodSecurityPolicy stands in for a type that the API has dropped.
	PodSecurityPolicy struct {
		Metadata meta.ObjectMeta `json:"metadata"`
	}
)

// Lookup finds a resource type, with or without its version suffix.
func Lookup(resourceType string) (Resource, bool) {
	name, ours := strings.CutPrefix(resourceType, "kubernetes_")
	if !ours {
		return Resource{}, false
	}
	resource := versioned(name)
	if resource.Kind == "" {
		resource = stable(strings.TrimSuffix(name, "_v1"))
	}
	return resource, resource.Kind != ""
}

// versioned holds the types whose suffix, or lack of one, selects another API.
func versioned(name string) Resource {
	switch name {
	case "ingress":
		return namespaced[networkingbeta.Ingress]("extensions/v1beta1")
	case "cron_job":
		return namespaced[batch.CronJob]("batch/v1beta1")
	case "pod_disruption_budget":
		return namespaced[policy.PodDisruptionBudget]("policy/v1beta1")
	case "horizontal_pod_autoscaler_v1":
		return namespaced[autoscaling.HorizontalPodAutoscaler]("autoscaling/v1")
	case "horizontal_pod_autoscaler", "horizontal_pod_autoscaler_v2":
		return namespaced[autoscaling2.HorizontalPodAutoscaler]("autoscaling/v2")
	case "horizontal_pod_autoscaler_v2beta2":
		return namespaced[autoscaling2.HorizontalPodAutoscaler]("autoscaling/v2beta2")
	case "pod_security_policy", "pod_security_policy_v1beta1":
		return clusterWide[PodSecurityPolicy]("policy/v1beta1")
	}
	return Resource{}
}

func stable(name string) Resource {
	switch name {
	case "api_service":
		return clusterWide[APIService]("apiregistration.k8s.io/v1")
	case "certificate_signing_request":
		return clusterWide[certificates.CertificateSigningRequest]("certificates.k8s.io/v1")
	case "cluster_role":
		return clusterWide[rbac.ClusterRole]("rbac.authorization.k8s.io/v1")
	case "cluster_role_binding":
		return clusterWide[rbac.ClusterRoleBinding]("rbac.authorization.k8s.io/v1")
	case "config_map", "config_map_v1_data":
		return namespaced[core.ConfigMap]("v1")
	case "cron_job":
		return namespaced[batch.CronJob]("batch/v1")
	case "csi_driver":
		return clusterWide[storage.CSIDriver]("storage.k8s.io/v1")
	case "daemonset", "daemon_set":
		return namespaced[apps.DaemonSet]("apps/v1")
	case "deployment":
		return namespaced[apps.Deployment]("apps/v1")
	case "endpoint_slice":
		return namespaced[discovery.EndpointSlice]("discovery.k8s.io/v1")
	case "endpoints":
		return namespaced[core.Endpoints]("v1") //nolint:staticcheck // The provider still has the resource.
	case "ingress":
		return namespaced[networking.Ingress]("networking.k8s.io/v1")
	case "ingress_class":
		return clusterWide[networking.IngressClass]("networking.k8s.io/v1")
	case "job":
		return namespaced[batch.Job]("batch/v1")
	case "limit_range":
		return namespaced[core.LimitRange]("v1")
	case "mutating_webhook_configuration":
		return clusterWide[admission.MutatingWebhookConfiguration]("admissionregistration.k8s.io/v1")
	case "namespace":
		return clusterWide[core.Namespace]("v1")
	case "network_policy":
		return namespaced[networking.NetworkPolicy]("networking.k8s.io/v1")
	case "persistent_volume":
		return clusterWide[core.PersistentVolume]("v1")
	case "persistent_volume_claim":
		return namespaced[core.PersistentVolumeClaim]("v1")
	case "pod":
		return namespaced[core.Pod]("v1")
	case "pod_disruption_budget":
		return namespaced[policy.PodDisruptionBudget]("policy/v1")
	case "priority_class":
		return clusterWide[scheduling.PriorityClass]("scheduling.k8s.io/v1")
	case "replication_controller":
		return namespaced[core.ReplicationController]("v1")
	case "resource_quota":
		return namespaced[core.ResourceQuota]("v1")
	case "role":
		return namespaced[rbac.Role]("rbac.authorization.k8s.io/v1")
	case "role_binding":
		return namespaced[rbac.RoleBinding]("rbac.authorization.k8s.io/v1")
	case "runtime_class":
		return clusterWide[node.RuntimeClass]("node.k8s.io/v1")
	case "secret", "secret_v1_data":
		return namespaced[core.Secret]("v1")
	case "service":
		return namespaced[core.Service]("v1")
	case "service_account", "default_service_account":
		return namespaced[core.ServiceAccount]("v1")
	case "stateful_set":
		return namespaced[apps.StatefulSet]("apps/v1")
	case "storage_class":
		return clusterWide[storage.StorageClass]("storage.k8s.io/v1")
	case "validating_admission_policy":
		return clusterWide[admission.ValidatingAdmissionPolicy]("admissionregistration.k8s.io/v1")
	case "validating_webhook_configuration":
		return clusterWide[admission.ValidatingWebhookConfiguration]("admissionregistration.k8s.io/v1")
	}
	return Resource{}
}

// Patch returns the resource for a patch of an object of any kind, of which only
// the metadata is read.
func Patch(apiVersion, kind string) Resource {
	resource := namespaced[meta.PartialObjectMetadata](apiVersion)
	resource.Kind = kind
	return resource
}
