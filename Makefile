# Static binaries everywhere, so that tests, demo and image share one build cache.
export CGO_ENABLED := 0

.PHONY: build generate

build: ## Build bin/postern
	go build -o bin/postern ./cmd/postern

generate: ## Rewrite everything that is generated from the Go source
	go tool controller-gen object crd paths=./api/... output:crd:dir=config/crd/bases
	go tool controller-gen rbac:roleName=postern-operator paths=./controllers output:rbac:dir=config/rbac
	rm -rf charts/postern/files/generated && mkdir -p charts/postern/files/generated
	cp config/crd/bases/*.yaml config/rbac/*role*.yaml charts/postern/files/generated
	go run ./hack/reference $(patsubst %,config/crd/bases/postern.dev_%.yaml,mcpgateways mcptoolsets accounts apikeys apikeyrequests) >docs/reference.md

.PHONY: test
test: ## Run every test that needs no nodes
	go test -timeout 20m ./...

.PHONY: demo typecheck
EXAMPLE ?= ervazo
PORT ?= 8080
demo: build ## Run an example with its backend and a fresh key: [EXAMPLE=ervazo] [PORT=8080]
	@hack/demo/run.sh "$(EXAMPLE)" "$(PORT)"

typecheck: ## Check the Lua scripts and the tests' TypeScript
	"$$(hack/tools lua-language-server)" --check . --checklevel Warning
	test/clients/install
	"$$(hack/tools node)" test/clients/node_modules/.bin/tsc -p test/clients

.PHONY: image example-images e2e chaos
IMAGE ?= postern:dev
ARCH ?= $(shell go env GOARCH)
image: ## Build the image as dist/postern.tar, or push it: [IMAGE=postern:dev] [PUSH=1] [ARCH=arm64]
	go run ./hack/image -tag "$(IMAGE)" -arch "$(ARCH)" $(if $(PUSH),-push)

example-images: ## Build each example's backend as dist/NAME-backend.tar
	for backend in examples/*/backend; do \
		go run ./hack/image -package "./$$backend" -tag "$$(basename "$$(dirname "$$backend")")-backend:dev" -arch "$(ARCH)" || exit; \
	done

e2e: ## Test on the scratch cluster that KUBECONFIG names (docs/cluster-tests.md)
	IMAGE="$(IMAGE)" go test -tags e2e -count 1 -timeout 20m -v ./test/e2e

chaos: ## Break things under load on that cluster
	IMAGE="$(IMAGE)" go test -tags chaos -count 1 -timeout 30m -v ./test/chaos

.PHONY: lint help
# The linter caches findings by content but with their paths, so checkouts that shared a cache would get each other's.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache
lint: typecheck ## Vet and lint all code
	go vet -tags e2e,chaos,soak ./...
	go -C test/bench vet ./...
	"$$(hack/tools golangci-lint)" run ./...
	cd test/bench && "$$(../../hack/tools golangci-lint)" run ./...
	cd test/observability/receiver && "$$(../../../hack/tools golangci-lint)" run ./...
	git grep -lE '^(#!/usr/bin/env bash|# shellcheck shell=)' | xargs "$$(hack/tools shellcheck)"

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "%-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

.PHONY: bench
bench: build ## Measure Postern beside hand-written peers: [BENCH='-run call -rounds 5 -svg FILE'], or BENCH=-h
	go build -o bin/flowtly-backend ./examples/flowtly/backend
	go build -C test/bench -o ../../bin/bench-peer ./peer
	go build -C test/bench -o ../../bin/bench .
	bin/bench $(BENCH)

.PHONY: bench-scale
bench-scale: ## Measure operator and server with 10,000 keys and 100 gateways (Linux)
	go test -run '^$$' -bench Scale -benchtime 1x -timeout 30m ./test/deploy

.PHONY: soak fuzz
soak: ## Keep a server busy for 15 minutes, and check that it does not grow
	go test -tags soak -count 1 -timeout 20m -v -run Soak ./test/gateway

FUZZTIME ?= 10m
fuzz: ## Fuzz each parser of our own: [FUZZTIME=10m]
	go test -run '^$$' -fuzz FuzzJSONRPC -fuzztime $(FUZZTIME) -fuzzminimizetime 20x ./server
	go test -run '^$$' -fuzz FuzzFilter -fuzztime $(FUZZTIME) -fuzzminimizetime 20x ./internal/rawjson
	go test -run '^$$' -fuzz FuzzURI -fuzztime $(FUZZTIME) -fuzzminimizetime 20x ./internal/catalog
