version: "2"

run:
  build-tags: [lab]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    gocognit:
      min-complexity: 30
    misspell:
      locale: ""
    nolintlint:
      require-explanation: true
      require-specific: true
    # Data flows one way: files, analyzers, model, facts, rules, triage, report.
    depguard:
      rules:
        model:
          files: ["**/internal/model/*.go", "**/internal/source/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/rolllint/rolllint/internal/memo
            - github.com/rolllint/rolllint/internal/source
          deny:
            - {pkg: github.com/rolllint/rolllint, desc: the model rests on nothing but source}
        analyzers:
          files: ["**/analyzers/**/*.go", "!$test"]
          deny:
            - {pkg: github.com/rolllint/rolllint/internal/deployers, desc: an analyzer records what is written}
            - {pkg: github.com/rolllint/rolllint/internal/facts, desc: an analyzer knows no rule}
            - {pkg: github.com/rolllint/rolllint/internal/subjects, desc: an analyzer knows no rule}
            - {pkg: github.com/rolllint/rolllint/internal/engine, desc: an analyzer knows no rule}
            - {pkg: github.com/rolllint/rolllint/internal/finding, desc: an analyzer knows no rule}
            - {pkg: github.com/rolllint/rolllint/rules, desc: an analyzer knows no rule}
        facts:
          files: ["**/internal/facts/**/*.go", "**/internal/facts/*.go", "**/internal/deployers/*.go", "!$test"]
          deny:
            - {pkg: github.com/rolllint/rolllint/analyzers, desc: a fact knows no syntax}
            - {pkg: github.com/rolllint/rolllint/internal/subjects, desc: subjects are made from facts}
            - {pkg: github.com/rolllint/rolllint/internal/engine, desc: a fact knows no rule}
            - {pkg: github.com/rolllint/rolllint/internal/finding, desc: a fact knows no rule}
        rules:
          files: ["**/internal/subjects/*.go", "**/internal/engine/*.go", "!$test"]
          deny:
            - {pkg: github.com/rolllint/rolllint/analyzers, desc: a rule knows no syntax}
            - {pkg: github.com/rolllint/rolllint/internal/triage, desc: triage comes after the rules}
            - {pkg: github.com/rolllint/rolllint/internal/report, desc: reports come after the rules}
        output:
          files: ["**/internal/triage/*.go", "**/internal/report/*.go", "**/internal/fix/*.go", "!$test"]
          deny:
            - {pkg: github.com/rolllint/rolllint/analyzers, desc: output sees only findings}
            - {pkg: github.com/rolllint/rolllint/internal/engine, desc: output sees only findings}
            - {pkg: github.com/rolllint/rolllint/internal/cli, desc: the command line is on top}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/rolllint/rolllint]
