#!/usr/bin/env bash
# Puts each mended fault back into a copy of the source, and fails unless the simulation finds it.
# Usage: put-back.sh [PATCH...]. Without arguments it takes every patch in this folder.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
seeds=${SEEDS:-500}
(($#)) || set -- "$here"/*.patch

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
tar -C "$here/../../../.." -c go.mod go.sum event gate internal stats | tar -C "$copy" -x

status=0
for fault in "$@"; do
  patch --silent --directory "$copy" --strip 1 <"$fault"
  go build -C "$copy" -o faultsim ./gate/internal/faultsim
  # With one worker, the seed that it reports is the first that fails.
  if found=$(GOGC=800 "$copy/faultsim" -seeds "$seeds" -workers 1 | grep '^seed .* fails' || true) && [[ $found ]]; then
    echo "${fault##*/}: $found"
  else
    echo "${fault##*/}: not found in $seeds seeds"
    status=1
  fi
  patch --silent --directory "$copy" --strip 1 --reverse <"$fault"
done
exit "$status"
