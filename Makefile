GOLANGCI_LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

# No test may probe a cloud's metadata address.
export AWS_EC2_METADATA_DISABLED := true

.PHONY: build demo test lint generate check-generated

build:
	go build -o bin/tidemark ./cmd/tidemark

demo: build
	bin/tidemark demo

test:
	go test ./...

lint: bin/golangci-lint
	go vet ./...
	bin/golangci-lint run

bin/golangci-lint: Makefile
	GOBIN=$(CURDIR)/bin go install $(GOLANGCI_LINT)

generate:
	go tool templ fmt web
	go tool templ generate -path web
	go mod tidy

check-generated: generate
	@test -z "$$(git status --porcelain -- web go.mod go.sum)" || { git status --short; echo 'Run "make generate" and commit the result.'; exit 1; }
