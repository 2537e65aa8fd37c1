version: "2"

run:
  timeout: 15m

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - gocognit
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^store\.(Store\.(Write|Remove|Prune)|WriteFile)$
          msg: only package ownership removes or replaces files
    gocognit:
      min-complexity: 32
    misspell:
      locale: UK
      mode: restricted
    errorlint:
      comparison: false # io.EOF and its kin are returned bare
    usetesting:
      context-background: false
    depguard:
      rules:
        no-beam:
          files: ["**/internal/**", "**/models/**", "**/schemas/**", "!**/transforms/**", "!**/internal/coder/**", "!**/cmd/drivel/internal/review/main_test.go"]
          deny:
            - { pkg: github.com/apache/beam, desc: algorithms and models are plain Go }
        schemas:
          files: ["**/schemas/**"]
          list-mode: strict
          allow: [$gostd]
        internal:
          files: ["**/internal/**", "!**/cmd/drivel/internal/augment/**", "!**/cmd/drivel/internal/review/**", "!**/pipelines/internal/workdir/**", "!$test"]
          deny:
            - { pkg: github.com/drivel-go/drivel/io, desc: it lies above internal }
        models:
          files: ["**/models/**"]
          deny:
            - { pkg: github.com/drivel-go/drivel/io, desc: models read no datasets or tables }
            - { pkg: github.com/drivel-go/drivel/schemas, desc: models know texts and not rows }
        below-transforms:
          files: ["**/internal/**", "**/models/**", "**/io/**", "**/runners/**"]
          deny:
            - { pkg: github.com/drivel-go/drivel/transforms, desc: only pipelines wire transforms }
        below-pipelines:
          files: ["**/internal/**", "**/models/**", "**/io/**", "**/runners/**", "**/transforms/**", "!$test"]
          deny:
            - { pkg: github.com/drivel-go/drivel/pipelines, desc: only commands run pipelines }
            - { pkg: github.com/drivel-go/drivel/runners, desc: only pipelines choose a runner }
        transforms:
          files: ["**/transforms/**"]
          deny:
            - { pkg: github.com/drivel-go/drivel/io, desc: transforms touch no files }
  exclusions:
    presets: [std-error-handling]
    rules:
      - { path: 'internal/(ownership|store)/|_test\.go', linters: [forbidigo] }

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/drivel-go/drivel]
