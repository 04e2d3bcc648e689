package kinds

import "testing"

func TestName(t *testing.T) {
	for name, want := range map[string]string{
		"deploy":                       "Deployment",
		"Deployments":                  "Deployment",
		"deployment.apps":              "Deployment",
		"deployments.v1.apps":          "Deployment",
		"stateful_set":                 "StatefulSet",
		"ingresses":                    "Ingress",
		"networkpolicies":              "NetworkPolicy",
		"mcp":                          "MachineConfigPool",
		"mcp.machineconfiguration":     "MachineConfigPool",
		"services.serving.knative.dev": "",
		"nodes.config.openshift.io":    "",
		"widgets":                      "",
		"":                             "",
	} {
		if got := Name(name); got != want {
			t.Errorf("Name(%q) = %q, want %q", name, got, want)
		}
	}
}
