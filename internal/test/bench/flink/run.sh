#!/usr/bin/env bash
# Runs the benchmark's Flink job in an embedded cluster, after installing and compiling if need be.
set -euo pipefail
flink=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=deployments/local/common.sh
source "$flink/../../../../deployments/local/common.sh"

[[ $* == prepare || ($# == 4 && $3 =~ ^(gzip|zstd)$) ]] ||
  die "usage: run.sh prepare | run.sh BROKERS TOPIC gzip|zstd OUT"

"$here/install.sh" flink
libraries="$(jars flink)/*"
classes=$(installed flink-job "$flink/HourlyFiles.java")
if [[ ! -d $classes ]]; then
  need javac default-jdk-headless
  javac -proc:none -cp "$libraries" -d "$classes.partial" "$flink/HourlyFiles.java" >&2
  mv "$classes.partial" "$classes"
fi
[[ $1 != prepare || $# != 1 ]] || exit 0

mkdir -p "$4"
out=$(cd "$4" && pwd)
# Nearly all garbage dies young, so the plainest collector costs least, and a small heap is enough.
exec java -XX:+UseSerialGC -Xms224m -Xmx224m -Xmn128m -XX:SurvivorRatio=2 \
  -Xlog:disable -Xlog:all=warning:stderr -Dorg.slf4j.simpleLogger.defaultLogLevel=error \
  -cp "$classes:$libraries" HourlyFiles "$1" "$2" "$3" "$out" "$out/_checkpoints"
