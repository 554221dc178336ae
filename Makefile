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

CARGO_TEST := cargo test --release --locked --workspace
SUITES := test-baseline test-r-baseline test-rust test-r-gpu test-r-cpu

.PHONY: demo install test $(SUITES) lint bench accuracy docs r-package test-builds

demo: r-package
	@Rscript rbind/demo/flchain.R

# Into your own R library, where the other targets use a private one.
install:
	@scripts/setup run
	R_LIBS= R CMD INSTALL rbind

# A software GPU compiles shaders on one thread, so two suites run at a time.
test: test-builds
	$(MAKE) -j2 $(if $(filter output-sync,$(.FEATURES)),--output-sync) -o test-builds $(SUITES)

test-builds:
	@scripts/setup test
	$(CARGO_TEST) --no-run
	$(MAKE) r-package

test-rust: test-builds
	$(CARGO_TEST) -- --skip baseline
	"$(CARGO_TARGET_DIR)/release/examples/logistic"

# Chromium then compiles every shader of that run.
test-baseline: test-builds
	rm -rf "$(SHADERS)" && mkdir -p "$(SHADERS)"
	ANYGPU_DUMP_SHADERS="$(SHADERS)" $(CARGO_TEST) --lib -- baseline
	node tests/browser/compile-shaders.js "$(SHADERS)"

test-r-cpu test-r-gpu: test-r-%: test-builds
	ANYGPU_DEVICE=$* $(R_TESTS)
	ANYGPU_DEVICE=$* Rscript rbind/demo/flchain.R

test-r-baseline: test-builds
	ANYGPU_DEVICE=gpu ANYGPU_PROFILE=baseline $(R_TESTS)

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

# Measures this machine's targets, and keeps what was measured on other adapters.
accuracy:
	@scripts/setup test
	ANYGPU_ACCURACY="$(CURDIR)/tests/accuracy/measured" $(CARGO_TEST) --lib -- --ignored accuracy::measure
	python3 -B tests/accuracy/page.py

# The R package's help pages and NAMESPACE.
docs: r-package
	Rscript -e 'roxygen2::roxygenise("rbind", load_code = "installed")'

r-package:
	@scripts/setup run
	@mkdir -p "$(CACHE)/r-library"
	R CMD INSTALL --library="$(CACHE)/r-library" rbind
