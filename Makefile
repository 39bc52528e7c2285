# One setting for building, linting and generating lets them share compiled packages.
export CGO_ENABLED := 0

DEMO ?= demo

.PHONY: help build run test-short test test-full soak screenshots bench generate lint check-api dist check-dist

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-12s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build the static binary bin/belfry
	go build -o bin/belfry ./cmd/belfry

run: build ## Serve the example shop from demo/, creating it the first time
	@scripts/demo "$(DEMO)"

test-short: ## Run the tests that need no server or browser, in about a minute
	go test -short -vet=off $(or $(ARGS),./...)

test: ## Run every test: race detector, SQLite, MariaDB, Chromium (ARGS='-run Lock ./e2e' for some)
	@scripts/test $(or $(ARGS),./...)

test-full: ## Run every test at its full size, on MariaDB and then on MySQL 8.4
	@scripts/test-full $(or $(ARGS),./...)

soak: ## Check the guarantees under 1,400 faults on three engines (about 40 minutes; ARGS=sqlite=50 for less)
	@scripts/soak $(ARGS)

screenshots: ## Retake docs/images/ from the running example shop
	@CI=1 BELFRY_TEST_SCREENSHOTS="$(CURDIR)/docs/images" scripts/test -run TestPicturesForTheManual ./e2e

bench: ## Measure Belfry beside its peers, on private servers (ARGS=-help lists the options)
	@scripts/bench $(ARGS)

generate: ## Regenerate the code of queries/*.sql and views/*.templ
	scripts/sqlc
	go tool templ generate

lint: ## Run go vet, golangci-lint and PHP_CodeSniffer
	go vet ./...
	go vet -C bench ./...
	@scripts/lint

check-api: ## Check that the Go API still fits programs written against each release
	@scripts/check-api

dist: ## Write the release archives, .deb packages and checksums to dist/ (ARGS=linux/amd64 for one)
	@scripts/dist $(ARGS)

check-dist: ## Try what make dist wrote, go install and the library, as a new user would
	@scripts/check-dist
