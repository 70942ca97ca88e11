version: 2
project_name: postern

builds:
  - main: ./cmd/postern
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Tag }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

release:
  draft: true
  extra_files:
    - glob: bin/chart/*.tgz
