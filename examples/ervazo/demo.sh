# shellcheck shell=bash
# Sourced by hack/demo/run.sh.

start_backend
new_key acme
serve /api/mcp
announce list_dossiers '{}'
