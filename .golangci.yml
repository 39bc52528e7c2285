# For the golangci-lint version that scripts/lint pins.
version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errname
    - errorlint
    - exptostd
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - lll
    - makezero
    - misspell
    - modernize
    - nilnesserr
    - nolintlint
    - rowserrcheck
    - sloglint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        # Rolling back is the deferred clean-up of every transaction, committed or not.
        - (*database/sql.Tx).Rollback
    lll:
      line-length: 140
      tab-width: 4
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling
    rules:
      # Exported wiring is deprecated for other programs. Belfry's own packages still connect through it.
      - linters: [staticcheck]
        text: 'SA1019: .* is deprecated: .*(wiring|wires)'

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-serial-runners: true
