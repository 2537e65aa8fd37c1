version: "2"

run:
  timeout: 40m # CI runs it at the lowest priority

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
        - pattern: ^store\.(Store\.(Write|Remove|Delete|Prune)|WriteFile)$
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
      # The layers are those of docs/architecture.md. Tests may import upwards.
      rules:
        pipelines:
          files: ["**/pipelines/internal/**", "!$test"]
          deny:
            - { pkg: github.com/drivel-go/drivel/pipelines$, desc: the jobs lie above their machinery }
        run:
          files: ["**/pipelines/internal/run/**", "!$test"]
          list-mode: lax
          allow: [github.com/drivel-go/drivel/transforms/source, github.com/drivel-go/drivel/transforms/batch, github.com/drivel-go/drivel/transforms/sink]
          deny:
            - { pkg: github.com/drivel-go/drivel/transforms, desc: the machinery knows no job }
        # Each of these names a layer, and the files that lie below it.
        below-pipelines:
          files: [$all, "!**/cmd/**", "!**/bench/**", "!**/pipelines/**", "!$test"]
          deny:
            - { pkg: github.com/drivel-go/drivel/pipelines, desc: only commands run pipelines }
        below-runners:
          files: ["**/internal/**", "**/models/**", "**/schemas/**", "**/io/**", "**/transforms/**", "!**/cmd/**", "!**/pipelines/**", "!**/beamtest/**", "!$test"]
          deny:
            - { pkg: github.com/drivel-go/drivel/runners, desc: only pipelines choose a runner }
        below-transforms:
          files: ["**/internal/**", "**/models/**", "**/schemas/**", "**/io/**", "**/runners/**", "!**/cmd/**", "!**/pipelines/**", "!**/transforms/**", "!$test"]
          deny:
            - { pkg: github.com/drivel-go/drivel/transforms, desc: only pipelines wire transforms }
        below-review:
          files: ["**/internal/**", "**/models/**", "**/schemas/**", "**/io/**", "!**/cmd/**", "!**/pipelines/**", "!**/internal/review/**", "!$test"]
          deny:
            - { pkg: github.com/drivel-go/drivel/internal/review, desc: it lies below review }
        below-io:
          files: ["**/internal/**", "**/models/**", "**/schemas/**", "!**/cmd/**", "!**/pipelines/**", "!**/transforms/**", "!**/internal/{review,align}/**", "!$test"]
          deny:
            - { pkg: github.com/drivel-go/drivel/io, desc: it lies below io }
        transforms:
          files: ["**/transforms/**", "!**/transforms/source/**", "!**/transforms/sink/**", "!$test"]
          deny:
            - { pkg: github.com/drivel-go/drivel/io, desc: only the source and the sink touch files }
        below-catalog:
          files: ["**/internal/**", "**/models/**", "**/schemas/**", "!**/cmd/**", "!**/pipelines/**", "!**/transforms/**", "!**/internal/{review,align}/**", "!**/internal/catalog/**", "!**/internal/intake/**", "!$test"]
          deny:
            - { pkg: github.com/drivel-go/drivel/internal/catalog, desc: it lies below catalog }
            - { pkg: github.com/drivel-go/drivel/internal/intake, desc: it lies below catalog }
        judging:
          files: ["**/internal/{findings,evidence}/**", "!$test"]
          deny:
            - { pkg: github.com/drivel-go/drivel/internal/store, desc: it reads no file }
            - { pkg: os, desc: it reads no file }
        below-method:
          files: ["**/internal/**", "**/models/**", "**/schemas/**", "!**/cmd/**", "!**/pipelines/**", "!**/transforms/**", "!**/internal/{review,align}/**", "!**/internal/catalog/**", "!**/internal/intake/**", "!**/internal/{findings,evidence,method}/**", "!$test"]
          deny:
            - { pkg: github.com/drivel-go/drivel/internal/method, desc: it lies below method }
        below-models:
          files: ["**/internal/**", "**/schemas/**", "!**/cmd/**", "!**/pipelines/**", "!**/transforms/**", "!**/internal/{review,align}/**", "!**/internal/catalog/**", "!**/internal/intake/**", "!**/internal/{findings,evidence,method}/**", "!**/models/**", "!$test"]
          deny:
            - { pkg: github.com/drivel-go/drivel/models, desc: it lies below models }
        below-inference:
          files: ["**/internal/**", "**/schemas/**", "!**/cmd/**", "!**/pipelines/**", "!**/transforms/**", "!**/internal/{review,align}/**", "!**/internal/catalog/**", "!**/internal/intake/**", "!**/internal/{findings,evidence,method}/**", "!**/models/**", "!**/internal/inference/**", "!**/internal/fixture/**", "!$test"]
          deny:
            - { pkg: github.com/drivel-go/drivel/internal/inference, desc: it lies below inference }
        below-schemas:
          files: ["**/internal/**", "!**/cmd/**", "!**/pipelines/**", "!**/transforms/**", "!**/internal/{review,align}/**", "!**/internal/catalog/**", "!**/internal/intake/**", "!**/internal/{findings,evidence,method}/**", "!**/models/**", "!**/internal/inference/**", "!**/internal/packed/**", "!**/schemas/**", "!$test"]
          deny:
            - { pkg: github.com/drivel-go/drivel/schemas, desc: it lies below schemas }
        models:
          files: ["**/models/**"]
          deny:
            - { pkg: github.com/drivel-go/drivel/schemas, desc: models know texts and not rows }
        schemas:
          files: ["**/schemas/**"]
          list-mode: strict
          allow: [$gostd]
        no-beam:
          files: ["**/internal/**", "**/models/**", "**/io/**", "!**/transforms/**", "!**/pipelines/**", "!**/internal/coder/**", "!$test"]
          deny:
            - { pkg: github.com/apache/beam, desc: algorithms and models are plain Go }
  exclusions:
    presets: [std-error-handling]
    rules:
      - { path: 'internal/(ownership|store)/|_test\.go', linters: [forbidigo] }

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/drivel-go/drivel]
