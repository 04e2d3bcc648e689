package gitlab_test

import (
	"testing"

	"github.com/rolllint/rolllint/analyzers/internal/ci/citest"
)

var cases = []citest.Case{
	{Name: "stages, templates and references", Archive: `
-- .gitlab-ci.yml --
include: [{local: /ci/base.yml}]
stages: [one, two]
default: {interruptible: true}
variables: {APP: web, FULL: $APP-$TIER}
late:
  extends: .base
  stage: two
  variables: {TIER: gold}
  script:
    - RESTART $FULL-$LOCAL
    - !reference [.base, after_script]
early:
  stage: one
  script: RESTART early
free:
  stage: two
  needs: []
  inherit: {default: false}
  script: RESTART free
-- ci/base.yml --
.base:
  timeout: 1h 30m
  before_script: [LOCAL=set]
  after_script: [RESTART after]
`, Want: `
.gitlab-ci.yml
  14 restart early cancels
  10 restart web-gold-set job=1h30m0s cancels
  ci/base.yml:4 restart after job=1h30m0s cancels
  ci/base.yml:4 restart after cleanup job=1h30m0s cancels
  19 restart free cluster=free after=[]
`},
	{Name: "cycles", Archive: `
-- .gitlab-ci.yml --
include: .gitlab-ci.yml
a:
  extends: a
  needs: [a]
  variables: {X: $X$X}
  before_script: !reference [a, before_script]
  script: RESTART a
`, Want: `
.gitlab-ci.yml
  7 restart a
`},
}

func TestUnits(t *testing.T) { citest.Run(t, cases) }

func FuzzAnalyzer(f *testing.F) { citest.Fuzz(f, ".gitlab-ci.yml", cases) }
