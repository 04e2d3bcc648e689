package typed

import (
	"strings"
	"testing"
)

func TestLookup(t *testing.T) {
	for resourceType, want := range map[string]string{
		"kubernetes_daemonset":                    "apps/v1 DaemonSet",
		"kubernetes_daemon_set_v1":                "apps/v1 DaemonSet",
		"kubernetes_cron_job":                     "batch/v1beta1 CronJob",
		"kubernetes_cron_job_v1":                  "batch/v1 CronJob",
		"kubernetes_horizontal_pod_autoscaler_v2": "autoscaling/v2 HorizontalPodAutoscaler",
		"kubernetes_api_service_v1":               "apiregistration.k8s.io/v1 APIService",
		"kubernetes_manifest":                     " ",
		"aws_deployment":                          " ",
	} {
		if found, _ := Lookup(resourceType); found.APIVersion+" "+found.Kind != want {
			t.Errorf("%s is %s %s, want %s", resourceType, found.APIVersion, found.Kind, want)
		}
	}
}

// TestNames checks the irregular names in both directions.
func TestNames(t *testing.T) {
	for _, c := range []struct{ resourceType, provider, api string }{
		{"daemonset", "spec strategy rolling_update", "spec updateStrategy rollingUpdate"},
		{"stateful_set", "spec volume_claim_template spec", "spec volumeClaimTemplates spec"},
		{"pod", "spec init_container env_from", "spec initContainers envFrom"},
		{"pod", "spec container liveness_probe http_get http_header", "spec containers livenessProbe httpGet httpHeaders"},
		{"pod", "spec host_aliases", "spec hostAliases"},
		{"pod", "spec host_ipc", "spec hostIPC"},
		{"service", "spec external_ips", "spec externalIPs"},
		{"service_account", "image_pull_secret", "imagePullSecrets"},
		{"cron_job_v1", "spec timezone", "spec timeZone"},
		{"ingress_v1", "spec rule http path", "spec rules http paths"},
		{"horizontal_pod_autoscaler_v2", "spec behavior scale_up policy", "spec behavior scaleUp policies"},
	} {
		resource, _ := Lookup("kubernetes_" + c.resourceType)
		if path, _ := resource.Shape.APIPath(strings.Fields(c.provider)); strings.Join(path, " ") != c.api {
			t.Errorf("%s is %v in the API, want %s", c.provider, path, c.api)
		}
		shape, names := resource.Shape, []string{}
		for name := range strings.FieldsSeq(c.api) {
			if shape.IsList() {
				shape = shape.Element()
			}
			field, _ := shape.ByAPI(name)
			shape, names = field.Shape, append(names, field.HCL)
		}
		if strings.Join(names, " ") != c.provider {
			t.Errorf("%s is %v in the provider, want %s", c.api, names, c.provider)
		}
	}
}
