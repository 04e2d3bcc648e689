package workflow_test

import (
	"testing"

	"github.com/rolllint/rolllint/analyzers/internal/ci/citest"
)

var cases = []citest.Case{
	{Name: "order, variables and conditions", Archive: `
-- .github/workflows/w.yml --
on: push
env: {APP: web}
jobs:
  second:
    needs: first
    timeout-minutes: 20
    steps:
      - run: RESTART ${{ needs.first.outputs.name }}-${{ github.sha }}
        if: github.actor == 'someone'
        timeout-minutes: 5
      - run: RESTART never
        if: github.event_name == 'pull_request'
      - run: RESTART last
        if: ${{ failure() }}
        continue-on-error: true
  first:
    outputs: {name: "${{ format('{0}-out', env.APP) }}"}
    steps:
      - run: echo "TAG=v1" >> "$GITHUB_ENV"
      - run: |
          echo first
          RESTART $APP-${{ env.TAG }}
`, Want: `
.github/workflows/w.yml
  22 restart web-v1
  8 restart web-out-${github.sha} limit=5m0s conditional job=20m0s
  13 restart last conditional cleanup tolerated job=20m0s
`},
	{Name: "a matrix of environments", Archive: `
-- .github/workflows/w.yml --
on: push
jobs:
  deploy:
    environment: ${{ matrix.env }}
    strategy:
      matrix:
        env: [dev, test, prod]
        exclude: [{env: test}]
        include: [{app: a}, {env: prod, app: b}, {env: edge, app: c}]
    steps:
      - run: RESTART ${{ matrix.app }}
`, Want: `
.github/workflows/w.yml
  11 restart a
  11 restart b cluster=prod after=[]
  11 restart c cluster=edge after=[]
`},
	{Name: "reusable workflows and composite actions", Archive: `
-- .github/workflows/w.yml --
on: push
concurrency: {group: live, cancel-in-progress: true}
jobs:
  call:
    uses: ./.github/workflows/r.yml
    with: {app: web}
-- .github/workflows/r.yml --
on:
  workflow_call:
    inputs: {app: {}, tier: {default: gold}}
jobs:
  deploy:
    steps:
      - uses: ./actions/roll
        with: {name: "${{ inputs.app }}-${{ inputs.tier }}"}
-- actions/roll/action.yml --
inputs: {name: {}, suffix: {}}
runs:
  using: composite
  steps:
    - {shell: bash, run: "RESTART ${{ inputs.name }}-${{ inputs.suffix || 'none' }}"}
`, Want: `
.github/workflows/w.yml
  actions/roll/action.yml:5 restart web-gold-none cancels
`},
	{Name: "well-known actions", Archive: `
-- .github/workflows/w.yml --
on: push
jobs:
  deploy:
    steps:
      - uses: helm/kind-action@v1
      - uses: docker/build-push-action@v6
        with: {push: true, tags: "shop/web:1"}
      - uses: azure/k8s-deploy@v5
        with: {manifests: web.yaml, namespace: shop}
      - uses: nick-fields/retry@v3
        with: {timeout_minutes: 2, command: RESTART web}
      - uses: someone/wait-for-it@v1
      - uses: someone/setup-kubectl@v1
-- .tool-versions --
kubectl 1.34.3
-- web.yaml --
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
`, Want: `
.github/workflows/w.yml
  5 create-cluster
  7 push [shop/web:1]
  8 apply Deployment/shop/web
  8 wait web
  11 restart web limit=2m0s version=1.34.3 retried
  12 other
`},
}

func TestUnits(t *testing.T) { citest.Run(t, cases) }

func FuzzAnalyzer(f *testing.F) { citest.Fuzz(f, ".github/workflows/w.yml", cases) }
