# Builds and installs go outside the checkout, so that every clone shares them.
CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/anygpu
export CARGO_TARGET_DIR ?= $(CACHE)/target
export R_LIBS := $(CACHE)/r-library$(if $(R_LIBS),:$(R_LIBS))
# scripts/setup puts a program in tools/ when the system's is missing or too old.
export PATH := $(CACHE)/tools/bin:$(PATH):$(HOME)/.cargo/bin
# Mesa complains at every start where there is none, as in a container.
export XDG_RUNTIME_DIR ?= $(CACHE)

export CACHE
WEB_CASES := $(CACHE)/web-cases
SHADERS := $(CACHE)/shaders
dumping = mkdir -p "$(SHADERS)/$1" && ANYGPU_DUMP_SHADERS="$(SHADERS)/$1"
R_TESTS := Rscript -e 'testthat::test_dir("rbind/tests/testthat", package = "anygpu", \
	load_package = "installed", reporter = "check", filter = c(commandArgs(TRUE), "")[1])'

CARGO_TEST := cargo test --release --locked --workspace
SUITES := test-baseline test-r-baseline test-rust test-r-gpu test-r-cpu
CHECKS := test-web-cases test-web test-playground test-chromium test-translations
TWO_AT_A_TIME = $(MAKE) -j2 $(if $(filter output-sync,$(.FEATURES)),--output-sync) \
	-o test-builds -o web-package -o web-site -o web-cases

.PHONY: demo playground install dist check-installs test $(SUITES) $(CHECKS) test-r-current \
	test-r-torture test-validation soak lint bench bench-workloads bench-web accuracy docs r-package \
	r-tests-alone test-builds web-package web-site web-cases

demo: r-package
	@Rscript rbind/demo/flchain.R

playground: web-site
	npm run --workspace web-demo/playground preview

# Into your own R library, where the other targets use a private one.
install:
	@scripts/setup run
	R_LIBS= R CMD INSTALL rbind

# The R source package, in dist/.
dist:
	@scripts/setup dist
	scripts/dist

# For instance: make check-installs INSTALLS="r-git crates"
check-installs:
	@scripts/setup installs
	scripts/check-installs $(INSTALLS)

# A software GPU compiles shaders on one thread, so two suites run at a time. Compiling is most of
# their time, and lavapipe halves it without LLVM's optimiser.
test $(SUITES) test-validation: export GALLIVM_PERF := nopt
test: test-builds web-site web-cases
	rm -rf "$(SHADERS)"
	+$(TWO_AT_A_TIME) $(SUITES)
	+$(TWO_AT_A_TIME) $(CHECKS)

test-builds:
	@scripts/setup test
	$(CARGO_TEST) --no-run
	$(MAKE) r-package

test-rust: test-builds
	$(call dumping,full) $(CARGO_TEST) -- --skip baseline
	"$(CARGO_TARGET_DIR)/release/examples/logistic"
	"$(CARGO_TARGET_DIR)/release/examples/network"

test-baseline: test-builds
	$(call dumping,baseline) $(CARGO_TEST) --lib -- baseline

test-r-cpu test-r-gpu: test-r-%: test-builds
	$(call dumping,full) ANYGPU_DEVICE=$* $(R_TESTS)
	ANYGPU_DEVICE=$* Rscript rbind/demo/flchain.R

test-r-baseline: test-builds
	$(call dumping,baseline) ANYGPU_DEVICE=gpu ANYGPU_PROFILE=baseline $(R_TESTS)

# On the newest R for which conda-forge has testthat. Its first run fetches that R and rebuilds.
CURRENT_R := $(CACHE)/r-current
test-r-current:
	test -d "$(CURRENT_R)" || micromamba create -y -p "$(CURRENT_R)" -c conda-forge \
		r-base r-testthat r-matrix r-mass r-survival r-future r-knitr r-markdown
	+PATH="$(CURRENT_R)/bin:$$PATH" R_LIBS= $(MAKE) CACHE="$(CURRENT_R)/cache" \
		CARGO_TARGET_DIR="$(CURRENT_R)/cache/target" r-tests-alone

r-tests-alone:
	mkdir -p "$(CACHE)/r-library"
	R CMD INSTALL --preclean --clean --library="$(CACHE)/r-library" rbind
	ANYGPU_DEVICE=$${ANYGPU_DEVICE:-cpu} $(R_TESTS)

# The R tests of the binding itself. TORTURE names others, as a regular expression.
TORTURE ?= ^(vector|errors|files|long-integers|control|gradient|kernel|opencl|extending)$$
test-r-torture: test-builds
	mkdir -p "$(CACHE)/r-torture"
	scripts/torture-r "$(CACHE)/r-torture"
	R_LIBS="$(CACHE)/r-torture:$$R_LIBS" ANYGPU_DEVICE=cpu ANYGPU_TEST_STEPS=10 \
		$(R_TESTS) '$(TORTURE)'

# The layers report a fault by printing it, and the test itself passes. They slow down with each submit,
# so the long loops are shortened.
test-validation: test-builds
	@scripts/setup validation
	VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation \
		VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT \
		ANYGPU_TEST_STEPS=2000 $(CARGO_TEST) --lib -- --skip ::cpu >"$(CACHE)/validation.log"
	! grep -E 'Validation (Error|Warning)' "$(CACHE)/validation.log"

# For instance: make soak MINUTES=2
soak: r-package
	Rscript scripts/soak.R $(MINUTES)

# For instance: make test-web-cases CASES="matmul:: ::cpu". The accuracy cases need test-rust's references.
test-web-cases: web-cases
	node tests/browser/cases.js "$(WEB_CASES)" "$(CACHE)" $(CASES)

test-web: web-package
	node --test --test-concurrency=1 --test-reporter=spec web-demo/tests/*.test.js

test-playground: web-site
	npm test --workspace web-demo/playground

# These two take every shader that the suites above compiled.
test-chromium: test-builds
	node tests/browser/compile-shaders.js "$(SHADERS)/baseline"

test-translations: test-builds
	ANYGPU_CHECK_SHADERS="$(SHADERS)" $(CARGO_TEST) --lib -- --ignored --nocapture every_dumped_shader

lint: r-package web-package
	scripts/setup lint
	cargo fmt --all --check
	cargo fmt --check --manifest-path web-demo/bindgen/Cargo.toml
	cargo clippy --release --locked --workspace --all-targets -- -D warnings
	scripts/wasm-cargo clippy -p anygpu -p anygpu-web -p anygpu-conformance --all-targets -- -D warnings
	cargo clippy --release --locked --manifest-path web-demo/bindgen/Cargo.toml -- -D warnings
	scripts/check-targets
	actionlint .github/workflows/*.yml
	Rscript -e 'lints <- lintr::lint_dir("rbind", exclusions = list("inst/workloads"))' \
		-e 'lints <- c(lints, lintr::lint_dir("bench"), lintr::lint_dir("scripts"))' \
		-e 'invisible(lapply(lints, print)); quit(status = length(lints) > 0)'
	npx eslint .
	npx tsc
	npx tsc -p web-demo/playground

# For instance: make bench BENCH="--device cpu chain sum_sq"
bench: r-package
	python3 bench/run.py $(BENCH)

# For instance: make bench-workloads BENCH="10 kmeans pca"
bench-workloads: r-package
	Rscript bench/workloads.R $(BENCH)

bench-web: web-package
	node bench/web.js $(BENCH)

# Measures this machine's targets, and keeps what was measured on other adapters.
accuracy:
	@scripts/setup test
	ANYGPU_ACCURACY="$(CURDIR)/tests/accuracy/measured" $(CARGO_TEST) --lib -- --ignored accuracy::measure
	python3 -B tests/accuracy/page.py

# The R package's help pages and NAMESPACE, the tables in docs/, and the records of the public names.
docs: web-package
	@scripts/setup docs
	Rscript -e 'roxygen2::update_collate("rbind")'
	$(MAKE) r-package
	Rscript -e 'roxygen2::roxygenise("rbind", load_code = "installed")'
	$(MAKE) r-package
	ANYGPU_WRITE_DOCS=1 $(CARGO_TEST) --lib -- tables:: surface::
	ANYGPU_WRITE_DOCS=1 ANYGPU_DEVICE=cpu $(R_TESTS) 'table|surface'
	ANYGPU_WRITE_DOCS=1 node --test web-demo/tests/surface.test.js

r-package:
	@scripts/setup run
	@mkdir -p "$(CACHE)/r-library"
	R CMD INSTALL --library="$(CACHE)/r-library" rbind

# The npm package, in web-demo/dist.
web-package:
	@scripts/setup web
	rm -rf web-demo/dist
	scripts/build-wasm package web-demo/dist
	npx tsc -p web-demo
	cp LICENSE-* web-demo/dist

web-site: web-package
	npm run --workspace web-demo/playground build

web-cases:
	@scripts/setup web
	scripts/build-wasm cases "$(WEB_CASES)"
