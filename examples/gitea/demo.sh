# shellcheck shell=bash disable=SC2154
# Sourced by hack/demo/run.sh.

gitea_port=${GITEA_PORT:-3000}
gitea_folder=$(mktemp -d)
trap 'stop; rm -rf "$gitea_folder"' EXIT
background gitea examples/gitea/start.sh "$gitea_folder" "$gitea_port"
# The token is written just before Gitea starts, so another program on the port is not taken for it.
await gitea test -s "$gitea_folder/token"
await gitea curl -fs --noproxy '*' -H "Authorization: token $(cat "$gitea_folder/token")" "http://127.0.0.1:$gitea_port/api/v1/user"

cat >"$work/secret.yaml" <<YAML
apiVersion: v1
kind: Secret
metadata:
  name: demo-gitea
  labels: {postern.dev/credential: "true"}
stringData: {token: "$(cat "$gitea_folder/token")"}
YAML
serve_args+=(-f "$work/secret.yaml" --upstream "gitea=http://127.0.0.1:$gitea_port/api/v1")

new_key demo
serve /mcp
announce createCurrentUserRepo '{"name":"hello","auto_init":true}'
