version: "2"

run:
  build-tags: [real]
  allow-parallel-runners: true

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - makezero
    - misspell
    - nilerr
    - nilnesserr
    - nolintlint
    - reassign
    - revive
    - sloglint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    errcheck:
      # Nothing is lost when one of these fails. A writer's Close is always checked.
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        - (io.ReadCloser).Close
        - (io.ReadSeekCloser).Close
        - (github.com/hourgate/hourgate/internal/storage/store.Reader).Close
        - (github.com/hourgate/hourgate/internal/storage/store.Store).Close
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      # Only the packages outside internal/ are read as API documentation.
      - path: (^|/)internal/
        linters: [revive]
        text: "^exported: exported .* should have comment"
      # The machine's state embeds its parts to be stored as one object. The code names the part that it uses.
      - path: ^gate/internal/machine/
        linters: [staticcheck]
        text: "^QF1008"

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
