export CGO_ENABLED := 0

# Narrow a run with, for example: make test-real PACKAGES=./internal/store
PACKAGES ?= ./...

.PHONY: build demo test test-real chaos simulate bench bench-gate scale lint

build:
	go build -o bin/hourgate ./cmd/hourgate

demo: build
	bin/hourgate demo

# Go's cache cannot see that internal/e2e builds the binary. Its tests mostly wait, so many run at once.
test:
	go test -count 1 -parallel 8 $(PACKAGES)

# Against real Kafka and HDFS; see deployments/local/README.md.
test-real:
	deployments/local/with-cluster.sh go test -tags real -p 1 -parallel 4 -count 1 -timeout 25m -run '^TestReal' $(PACKAGES)

# See docs/chaos.md. For example: make chaos CHAOS='--seed 2'
chaos:
	python3 -Bu deployments/chaos/chaos.py $(CHAOS)

# See docs/simulation.md. For example: make simulate SIMULATE='-only stalls -v'
simulate:
	GOGC=800 go run ./gate/internal/simulate $(SIMULATE)

# See docs/performance.md. For example: make bench BENCH='-only import,refine -rounds 1'
bench: build
	go build -o bin/ ./deployments/bench ./consumer/internal/floor
	deployments/local/with-cluster.sh bin/bench $(BENCH)

# Each in a process of its own, since they measure its memory.
bench-gate:
	go test -run '^$$' -bench LargeHour -benchtime 1x -timeout 30m ./gate/internal/machine
	go test -run '^$$' -bench Month -benchtime 1x ./gate/internal/machine

# See docs/performance.md. For example: make scale SCALE='-case wild'
scale: override BENCH = -only scale $(SCALE)
scale: bench

lint:
	.ci/lint
