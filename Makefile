# Builds and installs go outside the checkout, so that every clone shares them.
CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/anygpu
export CARGO_TARGET_DIR ?= $(CACHE)/target
export R_LIBS := $(CACHE)/r-library$(if $(R_LIBS),:$(R_LIBS))
export PATH := $(PATH):$(HOME)/.cargo/bin
# Mesa complains at every start where there is none, as in a container.
export XDG_RUNTIME_DIR ?= $(CACHE)

SHADERS := $(CACHE)/shaders
R_TESTS := Rscript -e 'testthat::test_dir("rbind/tests/testthat", package = "anygpu", \
	load_package = "installed", reporter = "check")'

.NOTPARALLEL:
.PHONY: demo install test test-rust test-baseline test-r lint bench docs r-package setup-run setup-test

demo: r-package
	@Rscript rbind/demo/flchain.R

# Into your own R library, where the other targets use a private one.
install: setup-run
	R_LIBS= R CMD INSTALL rbind

test: test-rust test-baseline test-r

test-rust: setup-test
	cargo test --release --locked -- --skip baseline
	cargo run --release --locked --example logistic

test-r: setup-test r-package
	ANYGPU_DEVICE=cpu $(R_TESTS)
	ANYGPU_DEVICE=gpu $(R_TESTS)
	ANYGPU_DEVICE=gpu ANYGPU_PROFILE=baseline $(R_TESTS)
	ANYGPU_DEVICE=cpu Rscript rbind/demo/flchain.R
	ANYGPU_DEVICE=gpu Rscript rbind/demo/flchain.R

# Runs the suite on the baseline profile, and has Chromium compile every shader of that run.
test-baseline: setup-test
	rm -rf "$(SHADERS)" && mkdir -p "$(SHADERS)"
	ANYGPU_DUMP_SHADERS="$(SHADERS)" cargo test --release --locked --lib -- baseline
	node tests/browser/compile-shaders.js "$(SHADERS)"

lint: r-package
	scripts/setup lint
	cargo fmt --all --check
	cargo clippy --release --locked --workspace --all-targets -- -D warnings
	scripts/check-wasm "$(CACHE)"
	Rscript -e 'lints <- c(lintr::lint_dir("rbind"), lintr::lint_dir("bench"))' \
		-e 'invisible(lapply(lints, print)); quit(status = length(lints) > 0)'
	npx eslint .
	npx tsc

# For instance: make bench BENCH="--device cpu chain sum_sq"
bench: r-package
	python3 bench/run.py $(BENCH)

# The R package's help pages and NAMESPACE.
docs: r-package
	Rscript -e 'roxygen2::roxygenise("rbind", load_code = "installed")'

r-package: setup-run
	@mkdir -p "$(CACHE)/r-library"
	R CMD INSTALL --library="$(CACHE)/r-library" rbind

setup-run:
	@scripts/setup run

setup-test:
	@scripts/setup test
