# TOOLS names the groups of scripts/tools.sh that `make test-all` installs and
# tests against. ARGS goes to `go test` or to the benchmark programs.
TOOLS ?= core systems web bench more editors diagrams agents vscode packers emulators
ARGS ?=
# PLATFORMS=here has `make dist` build only for this machine, with its own C compiler.
PLATFORMS ?= all
FUZZTIME ?= 30s
LSPMUX_TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/lspmux-dev/tools
export LSPMUX_TOOLS

# cgo compiles with -fPIC, under which GCC inlines none of the parser's exported functions.
ifeq ($(shell uname),Linux)
export CGO_CFLAGS ?= -O2 -g -fno-semantic-interposition
endif

# Go itself records no commit under GOFLAGS=-buildvcs=false or in a Git worktree.
# A copy of the source with no .git must not take the commit of a repository around it.
VERSION := $(shell test -e .git && git describe --tags --long --always --dirty --abbrev=12 | tr -c 'A-Za-z0-9._+\n' -)
STAMP = -X main.stamp=$(VERSION)

# go test starts packages in the order given. With the slowest first, no core waits for one of them at the end.
REST = ./...
PACKAGES = ./proxy ./augment/operations ./e2e $(REST)

.PHONY: build install dist test test-all soak churn fuzz lint demo bench accuracy

build:
	go build -ldflags '$(STAMP)' -o bin/lspmux ./cmd/lspmux

install:
	go install -ldflags '$(STAMP)' ./cmd/lspmux

dist:
	scripts/dist.sh '$(or $(VERSION),unknown)' '$(PLATFORMS)'

test:
	LSPMUX_TEST_TOOLS= go test $(ARGS) $(PACKAGES)

test-all:
	scripts/tools.sh $(TOOLS)
	LSPMUX_TEST_TOOLS="$(TOOLS)" go test -count=1 -timeout 60m $(ARGS) $(PACKAGES)

soak:
	go test -count=1 -timeout 120m -v -run Soak ./proxy/daemon -requests 200000 $(ARGS)

churn:
	scripts/tools.sh core
	LSPMUX_TEST_TOOLS=core go test -count=1 -timeout 120m -v -run WarmDaemon ./proxy/daemon -changes 500 $(ARGS)

# go test fuzzes one target of one package at a time. Left to itself, it spends
# nearly all of a short run shrinking the inputs that reach new code.
fuzz:
	@grep -r --include='*_test.go' -o '^func Fuzz[A-Za-z0-9_]*' . | sed 's|/[^/]*:func | |' | sort | while read -r package target; do \
		echo "$$package $$target"; \
		LSPMUX_TEST_TOOLS= go test -fuzzminimizetime 30x $(ARGS) -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) "$$package" </dev/null || exit 1; \
	done

# The linter's cache holds paths, and gives false findings when two checkouts share it.
lint:
	scripts/tools.sh lint
	GOLANGCI_LINT_CACHE="$(CURDIR)/bin/.lint-cache" "$(LSPMUX_TOOLS)/bin/golangci-lint" run
	"$(LSPMUX_TOOLS)/bin/actionlint" .github/workflows/*.yml
	scripts/extension.sh lint

demo: build
	go run ./cmd/demo

bench:
	scripts/tools.sh core web bench
	go run ./bench $(ARGS)

accuracy:
	scripts/tools.sh core systems web bench more
	go run ./bench/accuracy $(ARGS)
