name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  CGO_ENABLED: "0"

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with: {go-version-file: go.mod}
      # hack/tools fetches every other program through it.
      - uses: mamba-org/setup-micromamba@v2
      - name: Generated files are current
        run: make generate && git diff --exit-code
      - run: '"$(hack/tools golangci-lint)" run'
      - run: make typecheck test

  e2e:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with: {go-version-file: go.mod}
      - uses: mamba-org/setup-micromamba@v2
      - uses: helm/kind-action@v1
        with: {cluster_name: kind, config: .github/kind.yaml}
      - name: Install an ingress controller
        run: >-
          "$(hack/tools helm)" install traefik traefik --repo https://traefik.github.io/charts
          --namespace traefik --create-namespace
          --set ports.web.hostPort=80,ports.websecure.hostPort=443
      - name: Load the images
        run: |
          make image example-images
          for image in dist/*.tar; do kind load image-archive "$image"; done
      - run: make e2e
