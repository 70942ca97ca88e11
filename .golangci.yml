version: "2"

run:
  build-tags: [e2e, chaos, soak]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    misspell:
      ignore-rules: [cancelled]
    revive:
      rules:
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: error-return
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
    staticcheck:
      # ApiKey is the resource's public name; some errors start with a kind.
      checks: [all, -ST1003, -ST1005]
    # Imports run one way: cmd, then controllers or server, then internal, then api.
    depguard:
      rules:
        api:
          files: ["**/api/v1alpha1/**", "!$test"]
          deny:
            - {pkg: github.com/postern-mcp/postern, desc: api holds types only}
        internal:
          files: ["${base-path}/internal/**", "!$test"]
          deny:
            - {pkg: github.com/postern-mcp/postern/server, desc: internal is shared by both sides}
            - {pkg: github.com/postern-mcp/postern/controllers, desc: internal is shared by both sides}
        server:
          files: ["${base-path}/server/**", "!$test"]
          deny:
            - {pkg: github.com/postern-mcp/postern/controllers, desc: server and controllers never import each other}
        # Within server: each layer is closed to all but those above it. What is not named is a leaf, below them all.
        server-root:
          files: ["${base-path}/server/*/**", "!$test"]
          deny:
            - {pkg: github.com/postern-mcp/postern/server$, desc: imports point down docs/architecture.md}
        server-source:
          files: ["${base-path}/server/*/**", "!$test"]
          deny:
            - {pkg: github.com/postern-mcp/postern/server/source, desc: imports point down docs/architecture.md}
        server-mcp-rest:
          files: ["${base-path}/server/*/**", "!${base-path}/server/source/**", "!$test"]
          deny:
            - {pkg: github.com/postern-mcp/postern/server/mcp, desc: imports point down docs/architecture.md}
            - {pkg: github.com/postern-mcp/postern/server/rest, desc: imports point down docs/architecture.md}
        server-discovery-federation:
          files: ["${base-path}/server/*/**", "!${base-path}/server/{source,mcp,rest}/**", "!$test"]
          deny:
            - {pkg: github.com/postern-mcp/postern/server/discovery, desc: imports point down docs/architecture.md}
            - {pkg: github.com/postern-mcp/postern/server/federation, desc: imports point down docs/architecture.md}
        server-execute:
          files: ["${base-path}/server/*/**", "!${base-path}/server/{source,mcp,rest,discovery,federation}/**", "!$test"]
          deny:
            - {pkg: github.com/postern-mcp/postern/server/execute, desc: imports point down docs/architecture.md}
        server-auth:
          files: ["${base-path}/server/*/**", "!${base-path}/server/{source,mcp,rest,discovery,federation,execute,auth}/**", "!$test"]
          deny:
            - {pkg: github.com/postern-mcp/postern/server/auth, desc: imports point down docs/architecture.md}
        server-limit:
          files: ["${base-path}/server/*/**", "!${base-path}/server/{source,mcp,rest,discovery,federation,execute,auth}/**", "!$test"]
          deny:
            - {pkg: github.com/postern-mcp/postern/server/limit, desc: imports point down docs/architecture.md}
        server-cache:
          files: ["${base-path}/server/*/**", "!${base-path}/server/{source,mcp,rest,discovery,federation,execute,auth,limit}/**", "!$test"]
          deny:
            - {pkg: github.com/postern-mcp/postern/server/cache, desc: imports point down docs/architecture.md}
        server-upstream:
          files: ["${base-path}/server/*/**", "!${base-path}/server/{source,mcp,rest,discovery,federation,execute,auth,limit,cache}/**", "!$test"]
          deny:
            - {pkg: github.com/postern-mcp/postern/server/upstream, desc: imports point down docs/architecture.md}
        server-audit:
          files: ["${base-path}/server/*/**", "!${base-path}/server/{source,mcp,rest,discovery,federation,execute,auth,limit,cache,upstream}/**", "!$test"]
          deny:
            - {pkg: github.com/postern-mcp/postern/server/audit, desc: imports point down docs/architecture.md}
        server-telemetry:
          files: ["${base-path}/server/*/**", "!${base-path}/server/{source,mcp,rest,discovery,federation,execute,auth,limit,cache,upstream,audit}/**", "!$test"]
          deny:
            - {pkg: github.com/postern-mcp/postern/server/telemetry, desc: imports point down docs/architecture.md}
        controllers:
          files: ["${base-path}/controllers/**", "!$test"]
          deny:
            - {pkg: github.com/postern-mcp/postern/server, desc: server and controllers never import each other}
        product:
          files: ["${base-path}/api/**", "${base-path}/cmd/**", "${base-path}/controllers/**", "${base-path}/internal/**", "${base-path}/server/**", "!$test"]
          deny:
            - {pkg: github.com/postern-mcp/postern/examples, desc: the product knows no example}
            - {pkg: github.com/postern-mcp/postern/test, desc: test helpers are for tests}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
