#!/usr/bin/env bash
# Runs an example with its backend and a fresh key, until Ctrl-C.
# Usage, from the repository's root: hack/demo/run.sh EXAMPLE PORT
#
# examples/EXAMPLE/demo.sh says what to run, with the functions below.
set -euo pipefail

example=$1
port=$2
manifests=examples/$example/manifests
if [[ ! -f examples/$example/demo.sh ]]; then
  known=$(for demo in examples/*/demo.sh; do basename "$(dirname "$demo")"; done | xargs)
  echo "no example named \"$example\"; choose one of: $known" >&2
  exit 2
fi

work=$(mktemp -d)  # removed at the end
key=               # what the user is told to send
serve_args=()      # further flags of `postern serve`
exports=()         # further NAME=VALUE pairs to print
pids=()

stop() {
  if ((${#pids[@]})); then kill "${pids[@]}" 2>/dev/null || true; fi
  wait
  rm -rf "$work"
}
trap stop EXIT
trap 'exit 0' INT TERM

# background NAME COMMAND... runs a command until the demo ends, logging to $work/NAME.log.
background() {
  local name=$1
  shift
  : >"$work/$name.log"
  "$@" 2>>"$work/$name.log" &
  pids+=($!)
}

# await NAME COMMAND... repeats a command until it succeeds, or the process
# that was started last, as NAME, has ended.
await() {
  local name=$1
  shift
  until "$@" >/dev/null 2>&1; do
    if ! kill -0 "${pids[${#pids[@]} - 1]}" 2>/dev/null; then
      echo "$name did not start:" >&2
      cat "$work/$name.log" >&2
      exit 1
    fi
    sleep 0.1
  done
}

# logged NAME FIELD prints a field of the line in which NAME says that it is serving.
logged() {
  sed -n "/\"msg\":\"serving\"/s/.*\"$2\":\"\([^\"]*\)\".*/\1/p" "$work/$1.log" | grep .
}

# start_backend runs examples/EXAMPLE/backend as the upstream "backend", and
# sets backend_url and gateway_token.
start_backend() {
  go build -o "bin/$example-backend" "./examples/$example/backend"
  gateway_token=$(sed -n 's/^  token: //p' "$manifests/backend.yaml")
  GATEWAY_TOKEN=$gateway_token background backend "bin/$example-backend" --listen 127.0.0.1:0
  await backend logged backend address
  backend_url=http://$(logged backend address)
  serve_args+=(--upstream "backend=$backend_url")
}

# new_key ACCOUNT [FLAG...] makes a key that lasts as long as the demo, and sets key.
new_key() {
  local account=$1
  shift
  bin/postern key create demo --dry-run --account "$account" --gateway "$example" -f "$manifests" "$@" \
    >"$work/key.yaml" 2>"$work/key.log" || { cat "$work/key.log" >&2 && exit 1; }
  key=$(grep -Eo '[A-Za-z0-9_-]{40,}' "$work/key.log")
  serve_args+=(-f "$work/key.yaml")
}

# serve PATH starts the gateway, whose endpoint is at PATH, and waits until it is ready.
serve() {
  background postern bin/postern serve -f "$manifests" "${serve_args[@]}" \
    --listen "127.0.0.1:$port" --admin-listen 127.0.0.1:0
  await postern logged postern admin
  await postern curl -fs --noproxy '*' "http://$(logged postern admin)/readyz"
  url=http://$(logged postern address)$1
}

# announce TOOL ARGUMENTS says how to call the gateway, with that call as the first try.
announce() {
  echo "The $example example is running. In another terminal:"
  echo
  echo "export POSTERN_URL=$url POSTERN_KEY=$key"
  if ((${#exports[@]})); then printf 'export %s\n' "${exports[@]}"; fi
  cat <<EOF

curl -s "\$POSTERN_URL" -H "Authorization: Bearer \$POSTERN_KEY" \\
  -d '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"$1","arguments":$2}}'

For an MCP client:

{"mcpServers":{"$example":{"type":"http","url":"$url","headers":{"Authorization":"Bearer $key"}}}}

Audit lines follow. Ctrl-C stops everything.
EOF
}

# shellcheck source=/dev/null
source "examples/$example/demo.sh"

if ! wait "${pids[${#pids[@]} - 1]}"; then
  cat "$work/postern.log" >&2
  exit 1
fi
