# Static binaries everywhere, so that tests, demo and image share one build cache.
export CGO_ENABLED := 0

.PHONY: build generate

build: ## Build bin/postern
	go build -o bin/postern ./cmd/postern

generate: ## Rewrite everything that is generated from the Go source
	go tool controller-gen object crd paths=./api/... output:crd:dir=config/crd/bases
	go tool controller-gen rbac:roleName=postern-operator paths=./controllers output:rbac:dir=config/rbac

.PHONY: test
test: ## Run every test that needs no nodes
	go test -timeout 20m ./...

.PHONY: demo typecheck
EXAMPLE ?= ervazo
PORT ?= 8080
demo: build ## Run an example with its backend and a fresh key: [EXAMPLE=ervazo] [PORT=8080]
	@hack/demo/run.sh "$(EXAMPLE)" "$(PORT)"

typecheck: ## Check the tests' TypeScript
	test/clients/install
	"$$(hack/tools node)" test/clients/node_modules/.bin/tsc -p test/clients
