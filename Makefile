# `make help` lists the targets. Go is the one program that they all need; the others are
# installed from conda-forge on first use, by hack/with-tools.sh.

ifeq ($(shell command -v go),)
$(error Go is needed and is not on PATH. Install version 1.26 or later: https://go.dev/doc/install)
endif

# Every target but dist and image compiles with the same flags, so that one build cache serves them all.
export CGO_ENABLED := 0
# The linter's cache holds absolute paths, so one that checkouts share reports the files of another.
export GOLANGCI_LINT_CACHE := $(CURDIR)/.cache/golangci-lint

VERSION ?= $(shell sed -n 's/^version: //p' charts/surrogate-operator/Chart.yaml)
IMAGE ?= example.com/surrogate-operator
# RELEASE_URL is where the files of dist/ will be published.
RELEASE_URL ?= https://example.com/surrogate-operator/releases/v$(VERSION)
WITH := hack/with-tools.sh
SOURCES = git ls-files --cached --others --exclude-standard

.PHONY: help build generate check-generated lint test test-python test-system cluster-tools demo e2e bench-latency image wheel dist clean

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "  %-16s %s\n", $$1, $$2}' Makefile

build: ## Build surrogate, kubectl-surrogate, manager and the examples' simulate into bin/
	go build -ldflags '-X main.version=$(VERSION)' -o bin/ ./cmd/... ./examples/simulate

generate: ## Regenerate the deep copies, CRDs, RBAC, kustomize tree and kernels
	$(WITH) helm hack/generate.sh

check-generated: ## Fail if generate changes any file
	@before=$$($(SOURCES) -z | xargs -0 cksum) && $(MAKE) --no-print-directory generate && \
	[ "$$before" = "$$($(SOURCES) -z | xargs -0 cksum)" ] || \
	{ git status --short; echo 'Generated files were stale: commit the output of make generate.'; exit 1; }

lint: ## Check the Go, shell and Python sources, and the chart
	go vet -tags e2e,system ./...
	$(WITH) lint golangci-lint run
	$(WITH) lint shellcheck .ci/run $$($(SOURCES) '*.sh')
	$(WITH) lint ruff check --no-cache
	for folder in $$($(SOURCES) '*.py' ':!*/testdata/*' ':!python/' | sed 's|/[^/]*$$||' | sort -u); do \
	  $(WITH) lint mypy --disallow-untyped-defs --ignore-missing-imports --cache-dir .cache/mypy $$folder/*.py || exit; done
	cd python && ../$(WITH) lint mypy --cache-dir ../.cache/mypy-python
	$(WITH) helm helm lint --strict charts/surrogate-operator

PACKAGES ?= ./...
test: $(if $(TESTFLAGS)$(filter-out ./...,$(PACKAGES)),,test-python)
test: ## Run the unit, property, envtest, Python and documentation tests; PACKAGES and TESTFLAGS narrow them
	$(WITH) cluster,test go test -count 1 -timeout 30m $(PACKAGES) $(TESTFLAGS)

test-python: ## Run the Python package's tests alone; TESTFLAGS are pytest's
	go build -ldflags '-X main.version=$(VERSION)' -o python/src/surrogate_operator/ ./cmd/surrogate
	cd python && ../$(WITH) python pytest --quiet $(TESTFLAGS)

test-system: ## Run the tests that need Ceph, chromium, promtool, qemu-aarch64 and qemu-x86_64 on PATH
	$(WITH) cluster,test go test -count 1 -timeout 30m -tags system -run '^TestSystem' $(TESTFLAGS) \
	  $$(git grep -l '^//go:build.*system' -- '*_test.go' | sed 's|^|./|; s|/[^/]*$$||' | sort -u)

# This comes before a build, so that a missing program is told of at once.
cluster-tools:
	@$(WITH) cluster true

demo: cluster-tools build ## Show the operator at work on a local control plane; KEEP=1 leaves it running
	go build -o bin/ ./hack/demo
	$(WITH) cluster bin/demo $(if $(KEEP),-keep)

e2e: build ## Test on real pods: in the cluster of CONTEXT, or as root in one of its own
	$(WITH) cluster hack/e2e.sh -v $(TESTFLAGS)

bench-latency: build ## Time apply to Ready against a bare Job, on the same cluster as e2e
	$(WITH) cluster hack/e2e.sh -run '^$$' -bench Latency -benchtime 10x $(TESTFLAGS)

image: ## Build the image IMAGE:VERSION for amd64 and arm64, with Docker's buildx; PUSH=1 pushes it
	hack/image.sh $(VERSION) $(IMAGE) $(if $(PUSH),--push,--load)

wheel: ## Build the Python wheel into dist/, for this machine or for GOOS and GOARCH
	$(WITH) python python -m build --wheel --no-isolation --outdir dist python

dist: ## Build the release into dist/: archives, wheels, chart, install.yaml, krew manifest, bill of materials, checksums
	$(WITH) helm,dist,python hack/dist.sh $(VERSION) $(IMAGE) $(RELEASE_URL)

clean: ## Remove what the targets built
	rm -rf bin dist python/src/surrogate_operator/surrogate
