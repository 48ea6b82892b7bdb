#!/usr/bin/env bash
# Writes a release to dist/: an archive for each architecture, and their checksums.
set -euo pipefail
cd "$(dirname "$0")/.."

version=${1:-}
if [[ ! $version =~ ^[0-9A-Za-z][0-9A-Za-z.+-]{0,63}$ ]]; then
  echo "dist.sh: VERSION must be up to 64 letters, digits, dots, + and -, not '$version'" >&2
  exit 2
fi

rm -rf dist
for arch in amd64 arm64; do
  name=hourgate_${version}_linux_$arch
  mkdir -p "dist/$name/deployments"
  CGO_ENABLED=0 GOOS=linux GOARCH=$arch go build -trimpath -ldflags "-s -X main.version=$version" -o "dist/$name/" ./cmd/hourgate ./cmd/hourgate-iceberg
  cp -R README.md docs "dist/$name"
  cp -R deployments/{README.md,hourgate.example.yaml,airflow,container,examples,grafana,kubernetes,prometheus,systemd} "dist/$name/deployments"
  find "dist/$name" \( -name '*.go' -o -name __pycache__ \) -prune -exec rm -r {} +
  tar --create --gzip --file "dist/$name.tar.gz" --directory dist --sort name --owner 0 --group 0 --numeric-owner --mode u+w,go=rX "$name"
  rm -r "dist/$name"
done
cd dist
sha256sum -- *.tar.gz | tee SHA256SUMS
