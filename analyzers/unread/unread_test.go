package unread_test

import (
	"testing"

	"github.com/rolllint/rolllint/analyzers/internal/analyzertest"
	"github.com/rolllint/rolllint/internal/model"
)

func TestOnlyFilesThatDeployAreListed(t *testing.T) {
	for _, test := range []struct{ file, text, tool string }{
		{"Taskfile.yml", "tasks:\n  up:\n    cmds:\n      - helm upgrade --install a oci://registry.example/a", "Task"},
		{".taskfiles/apps/tasks.yaml", "cmds: ['{{.KUBECTL}} --context a apply -k k8s']", "Task"},
		{"Taskfile.yml", "tasks:\n  up:\n    desc: Run helm install\n    cmds: [go build, helm lint chart, helm repo add a b, helm plugin install x]", ""},
		{"ops/Justfile", "up:\n    kustomize build k8s | kubectl apply -f -", "just"},
		{"justfile", "# kubectl apply -f a\nup:\n    @echo 'run kubectl apply -f a'\n    kubectl apply -f a --dry-run=client\n    ./deploy.sh", ""},
		{"Jenkinsfile.release", "sh \"kubectl set image deploy/a a=${image}\"", "Jenkins"},
		{"Jenkinsfile", "sh 'kubectl get pods'", ""},
		{"azure-pipelines.yml", "steps:\n  - task: KubernetesManifest@1", "Azure Pipelines"},
		{"azure-pipelines.yml", "steps:\n  - task: Npm@1\n    inputs:\n      command: install", ""},
		{"skaffold.yaml", "apiVersion: skaffold/v4beta6\nkind: Config\nmanifests:\n  rawYaml: [k8s/*]", "Skaffold"},
		{"skaffold.yaml", "apiVersion: skaffold/v4beta6\nkind: Config\nbuild: {}", ""},
		{"Tiltfile", "k8s_yaml('app.yaml')", "Tilt"},
		{"infra/package.json", "{\"dependencies\": {\n\"@pulumi/kubernetes\": \"^4\"}}", "Pulumi for Node.js"},
		{"infra/package.json", "{\"dependencies\": {\n\"@pulumi/aws\": \"^6\"}}", ""},
		{"go.mod", "require github.com/pulumi/pulumi-kubernetes/sdk/v4 v4.18.0", "Pulumi for Go"},
		{"go.mod", "require github.com/pulumi/pulumi-kubernetes/sdk/v4 v4.18.0 // indirect", ""},
		{"docs/jenkinsfile.md", "kubectl apply -f a", ""},
	} {
		got := ""
		for _, gap := range analyzertest.Analyze(t, "-- "+test.file+" --\n"+test.text+"\n").Gaps {
			if gap.Cause == model.UnreadTool && gap.Reason != "" {
				got = string(gap.Name)
			}
		}
		if got != test.tool {
			t.Errorf("%s with %q: got %q, want %q", test.file, test.text, got, test.tool)
		}
	}
}
