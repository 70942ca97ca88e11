#!/usr/bin/env bash
# Runs a throwaway Gitea on loopback, with one user, "demo".
# Usage: start.sh EMPTY_FOLDER PORT. The user's token is written to EMPTY_FOLDER/token.
set -euo pipefail

gitea=$("$(dirname "$0")/../../hack/tools" gitea)
cd "$1"
cat >app.ini <<INI
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = $2
ROOT_URL = http://127.0.0.1:$2/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
INI

run=(env "HOME=$PWD" "$gitea")
if ((EUID == 0)); then
  # Gitea does not run as root, and nobody may be unable to reach root's copy of it.
  cp "$gitea" gitea
  chown -R 65534:65534 .
  run=(setpriv --reuid=65534 --regid=65534 --clear-groups env "HOME=$PWD" USER=nobody "$PWD/gitea")
fi
run+=(--work-path "$PWD" --config "$PWD/app.ini")

"${run[@]}" migrate >/dev/null
"${run[@]}" admin user create --username demo --email demo@example.com --random-password --must-change-password=false >/dev/null
"${run[@]}" admin user generate-access-token --username demo --scopes all --raw | tail -n 1 >token
exec "${run[@]}" web >&2
