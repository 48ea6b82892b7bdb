#!/usr/bin/env bash
# Installs the named components (default: all), unless they are there already.
set -euo pipefail
# shellcheck source=deployments/local/common.sh
source "$(dirname "$0")/common.sh"

install_jars() {
  local target partial
  target=$(jars "$1")
  [[ ! -d $target ]] || return 0
  need mvn maven
  echo "downloading $1 into $target" >&2
  partial=$target.partial
  mvn --batch-mode --quiet --strict-checksums --file "$here/$1/pom.xml" \
    -Dmaven.artifact.threads=16 \
    org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies \
    -DincludeScope=runtime -DoutputDirectory="$partial" >&2
  mv "$partial" "$target"
}

install_venv() {
  local target
  target=$(venv "$1")
  [[ ! -f $target/.complete ]] || return 0
  need python3 python3-venv
  echo "installing $1 into $target" >&2
  python3 -m venv --clear "$target"
  "$target/bin/pip" install --quiet --disable-pip-version-check --requirement "$here/$1/requirements.txt" >&2
  touch "$target/.complete"
}

install_kcat() {
  ! command -v kcat >/dev/null || return 0
  command -v apt-get >/dev/null || die "kcat is not installed; get it from your package manager"
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" apt-get install -qq -y kcat >&2
}

(($#)) || set -- kafka hdfs mapreduce duckdb spark kcat
mkdir -p "$cache"
for component; do
  case $component in
    kafka | hdfs | mapreduce) install_jars "$component" ;;
    duckdb | spark) install_venv "$component" ;;
    kcat) install_kcat ;;
    *) die "unknown component '$component'; choose from kafka, hdfs, mapreduce, duckdb, spark, kcat" ;;
  esac
done
