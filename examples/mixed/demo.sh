# shellcheck shell=bash
# Sourced by hack/demo/run.sh.

go build -o bin/mixed-backend ./examples/mixed/backend
background backend bin/mixed-backend --listen 127.0.0.1:0
await backend logged backend address
backend_url=http://$(logged backend address)
serve_args+=(--upstream "orders=$backend_url/api" --upstream "handbook=$backend_url/mcp")
new_key support
serve /mcp
announce handbook_search '{"word":"damaged"}'
