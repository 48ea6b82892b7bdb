#!/usr/bin/env bash
# Runs a command against a new cluster, then stops the cluster whatever happened.
set -euo pipefail
# shellcheck source=deployments/local/common.sh
source "$(dirname "$0")/common.sh"

(($#)) || die "usage: with-cluster.sh COMMAND [ARG...]"
"$here/install.sh"
dir=$(mktemp -d "${TMPDIR:-/tmp}/hourgate-cluster.XXXXXX")

clean_up() {
  local status=$?
  "$here/cluster.sh" --dir "$dir" stop
  if ((status == 0)); then
    rm -rf "$dir"
  else
    rm -rf "$dir"/*/data
    echo "the services' logs are in $dir" >&2
  fi
}
trap clean_up EXIT
trap 'exit 130' HUP INT TERM

addresses=$("$here/cluster.sh" --dir "$dir" --port "${HOURGATE_TEST_PORT:-19100}" --s3 --iceberg start)
eval "$addresses"
HOURGATE_TEST_BROKER_PID=$(<"$dir/kafka-1/pid")
export HOURGATE_TEST_BROKER_PID
"$@"
