# From the repository's root:
#   docker build -f deployments/container/Dockerfile --build-arg VERSION="$(git describe --always)" -t hourgate .
FROM golang:1.26-trixie AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-X main.version=${VERSION}" -o /out/ ./cmd/hourgate ./cmd/hourgate-iceberg

# The launcher needs /bin/sh, and tini reaps the processes that killed jobs leave.
FROM debian:trixie-slim
# Debian drops a version when it publishes a fix, so a pin would break the build.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates tini \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 9640 hourgate \
    && useradd --uid 9640 --gid 9640 --create-home --home-dir /var/lib/hourgate hourgate
COPY --from=build /out/hourgate /out/hourgate-iceberg /usr/local/bin/
USER 9640:9640
WORKDIR /var/lib/hourgate
ENV HOURGATE_CONFIG=/etc/hourgate/hourgate.yaml
EXPOSE 9640
ENTRYPOINT ["/usr/bin/tini", "--", "hourgate"]
CMD ["run"]
