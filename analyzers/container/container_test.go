package container_test

import (
	"testing"

	"github.com/rolllint/rolllint/analyzers/internal/ci/citest"
)

var cases = []citest.Case{
	{Name: "a script and a bare command", Archive: `
-- job.yaml --
apiVersion: batch/v1
kind: Job
metadata: {name: roll}
spec:
  activeDeadlineSeconds: 60
  template:
    spec:
      initContainers:
        - {name: bare, image: "tools/kubectl:1", args: [rollout, restart, deployment/$(APP)], env: [{name: APP, value: web}]}
      containers:
        - {name: idle, command: [sh, -c, sleep 5]}
        - name: script
          command: [/bin/bash, -ec]
          args:
            - |
              echo $$(date) start
              RESTART api
`, Want: `
.
  job.yaml:1 apply Job//roll
job.yaml Job "roll" container bare
  9 restart web limit=1m0s
job.yaml Job "roll" container script
  17 restart api limit=1m0s
`},
}

func TestUnits(t *testing.T) { citest.Run(t, cases) }

func FuzzAnalyzer(f *testing.F) { citest.Fuzz(f, "job.yaml", cases) }
