package circleci_test

import (
	"testing"

	"github.com/rolllint/rolllint/analyzers/internal/ci/citest"
)

var cases = []citest.Case{
	{Name: "commands, parameters and requires", Archive: `
-- .circleci/config.yml --
commands:
  roll:
    parameters: {app: {type: string}, tier: {default: gold}}
    steps:
      - run: RESTART << parameters.app >>-<< parameters.tier >>-$ZONE
jobs:
  deploy:
    parameters: {app: {type: string}}
    environment: {ZONE: eu}
    steps:
      - checkout
      - roll: {app: << parameters.app >>}
      - run: {command: RESTART last, when: on_fail}
workflows:
  main:
    jobs:
      - helm/upgrade-chart: {requires: [web]}
      - deploy: {name: web, app: web}
`, Want: `
.circleci/config.yml main
  5 restart web-gold-eu
  13 restart last cleanup
  17 other
`},
}

func TestUnits(t *testing.T) { citest.Run(t, cases) }

func FuzzAnalyzer(f *testing.F) { citest.Fuzz(f, ".circleci/config.yml", cases) }
