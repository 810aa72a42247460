version: "2"
run:
  tests: true
  timeout: 15m
  build-tags: [e2e, engines]
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - gocritic
    - gosec
    - misspell
    - noctx
    - revive
    - rowserrcheck
    - unconvert
    - unparam
  settings:
    gosec:
      excludes:
        - G115 # integer conversions: file formats are all about them
        - G304 # opening a file by a path that the user gave is the job
        - G703 # likewise
        - G404 # the simulator's randomness must be repeatable
  exclusions:
    generated: lax
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable:
    - gofmt
