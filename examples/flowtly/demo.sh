# shellcheck shell=bash disable=SC2034,SC2154
# Sourced by hack/demo/run.sh, whose variables these are.

token_of() {
  curl -fsS --noproxy '*' -X POST -H "Authorization: Bearer $gateway_token" "$backend_url/admin/tokens/$1" |
    sed 's/.*"token":"\([^"]*\)".*/\1/'
}

start_backend
key=$(token_of ada)
exports+=("POSTERN_EMPLOYEE_KEY=$(token_of ben)")
serve /mcp
announce work_times_summary '{}'
