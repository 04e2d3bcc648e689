# Tools whose files can deploy to a cluster, and that no analyzer reads. The fields are those of "tool" in unread.go.
- name: Task
  source: https://taskfile.dev/docs/guide#supported-file-names
  files: ["taskfile*.yml", "taskfile*.yaml", ".taskfiles/**/*.yml", ".taskfiles/**/*.yaml"]
- name: just
  source: https://just.systems/man/en/quick-start.html
  files: [justfile, .justfile, "*.just"]
- name: mise
  source: https://mise.jdx.dev/tasks/toml-tasks.html
  files: ["*mise.toml"]
- name: Earthly
  source: https://docs.earthly.dev/docs/earthfile
  files: [earthfile]
- name: Rake
  source: https://ruby.github.io/rake/doc/rakefile_rdoc.html
  files: [rakefile, "*.rake"]
- name: PowerShell
  source: https://learn.microsoft.com/powershell/module/microsoft.powershell.core/about/about_scripts
  files: ["*.ps1"]
- name: Jenkins
  source: https://www.jenkins.io/doc/book/pipeline/jenkinsfile/
  files: ["*jenkinsfile*", "*.groovy"]
  deploys: \b(kubernetesDeploy|KubernetesEngineBuilder|openshift\.apply)\b
- name: Azure Pipelines
  source: https://learn.microsoft.com/azure/devops/pipelines/tasks/reference/
  files: ["*azure-pipeline*.y*ml", "*azure-pipelines/**/*.y*ml", ".azuredevops/**/*.y*ml", ".pipelines/**/*.y*ml"]
  deploys: 'task: *(KubernetesManifest|HelmDeploy)@|command: *.?apply\W*$'
- name: Bitbucket Pipelines
  source: https://support.atlassian.com/bitbucket-cloud/docs/deploy-to-kubernetes/
  files: [bitbucket-pipelines.yml]
  deploys: 'KUBECTL_COMMAND: *.?apply|pipe: .*helm-deploy'
- name: Cloud Build
  source: https://cloud.google.com/build/docs/deploying-builds/deploy-gke
  files: ["*cloudbuild*.y*ml"]
  marks: [steps]
  deploys: 'args: *\[\W*(apply\W+-[fk]|upgrade\W+--install|set\W+image)'
- name: CodeBuild
  source: https://docs.aws.amazon.com/codebuild/latest/userguide/build-spec-ref.html
  files: ["*buildspec*.y*ml"]
- name: Buildkite
  source: https://buildkite.com/docs/pipelines/configure/defining-steps
  files: [".buildkite/**/*.y*ml"]
- name: Drone
  source: https://docs.drone.io/pipeline/overview/
  files: [.drone.yml, .drone.yaml]
- name: Woodpecker
  source: https://woodpecker-ci.org/docs/usage/workflows
  files: [".woodpecker.y*ml", ".woodpecker/*.y*ml"]
- name: Travis CI
  source: https://docs.travis-ci.com/user/deployment/script/
  files: [.travis.yml]
- name: Skaffold
  source: https://skaffold.dev/docs/references/yaml/
  files: ["*skaffold*.y*ml"]
  marks: [skaffold/v]
  deploys: '^[ -]*(deploy|manifests):'
- name: Tilt
  source: https://docs.tilt.dev/api.html
  files: ["tiltfile*"]
  deploys: \b(k8s_yaml|k8s_custom_deploy|helm_resource|helm_remote)\(
- name: DevSpace
  source: https://www.devspace.sh/docs/configuration/deployments/
  files: ["devspace*.y*ml"]
  deploys: '^deployments:'
- name: Garden
  source: https://docs.garden.io/reference/action-types/deploy
  files: ["*garden.y*ml"]
  deploys: '^type: *(kubernetes|helm)\b'
- name: Helmwave
  source: https://docs.helmwave.app/latest/yaml/
  files: ["helmwave.y*ml*"]
  deploys: '^releases:'
- name: Fleet
  source: https://fleet.rancher.io/ref-fleet-yaml
  files: [fleet.yaml]
  deploys: '^(helm|kustomize):'
- name: Kluctl
  source: https://kluctl.io/docs/kluctl/kluctl-project/
  files: [".kluctl.y*ml"]
  deploys: '^targets:'
- name: Zarf
  source: https://docs.zarf.dev/ref/components/
  files: [zarf.yaml]
  deploys: '^[ -]+(charts|manifests):'
- name: Tanka
  source: https://tanka.dev/config/
  files: [spec.json]
  deploys: tanka\.dev/v1
- name: cdk8s
  source: https://cdk8s.io/docs/latest/cli/synth/
  files: [cdk8s.yaml]
  deploys: '^app:'
- name: Pulumi, in an imported Python module
  source: https://www.pulumi.com/registry/packages/kubernetes/installation-configuration/
  files: ["*.py"]
  marks: [pulumi_kubernetes]
  deploys: '^\s*(import|from) pulumi_kubernetes\b'
- name: Pulumi for Node.js
  source: https://www.pulumi.com/registry/packages/kubernetes/installation-configuration/
  files: [package.json]
  marks: ['"@pulumi/kubernetes"']
  deploys: '"@pulumi/kubernetes":'
- name: Pulumi for Go
  source: https://www.pulumi.com/registry/packages/kubernetes/installation-configuration/
  files: [go.mod]
  marks: [pulumi/pulumi-kubernetes/sdk]
  deploys: 'pulumi/pulumi-kubernetes/sdk\S* v\S+$'
- name: Pulumi for .NET
  source: https://www.pulumi.com/registry/packages/kubernetes/installation-configuration/
  files: ["*.csproj"]
  marks: ['"Pulumi.Kubernetes"']
  deploys: '"Pulumi.Kubernetes"'
- name: Talos
  source: https://www.talos.dev/v1.11/reference/configuration/v1alpha1/config/
  files: ["*talos*/**/*.y*ml*", "talconfig.y*ml"]
  marks: ["extraManifests"]
  deploys: '^[ -]*extraManifests: *$|^[^#]*extraManifests"?: *\[ *[^] ]'
