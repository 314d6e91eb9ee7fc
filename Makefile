# TEST_TARGETS=chrome-bidi,firefox-classic narrows the engines and wires; TESTS names the files; ARGS goes to the program.
TESTS ?= tests/e2e/*.test.js tests/hostile/*.test.js tests/widgets/*.test.js
# These fill the machine, so they run alone.
LOAD_TESTS = $(if $(filter file,$(origin TESTS)),tests/load/*.test.js)
# What must hold wherever the browser runs.
CORE_TESTS ?= $(patsubst %,tests/e2e/%.test.js,navigation tasks browser-action settle)
NODE_TEST = node --test --test-reporter=spec --test-concurrency=2
FUZZ = CARGO_PROFILE_RELEASE_LTO=false CARGO_PROFILE_RELEASE_OPT_LEVEL=1 cargo fuzz run --sanitizer none --codegen-units 16 --target-dir target/fuzz
TABWIRE = target/release/tabwire

export PATH := $(CURDIR)/drivers/.local/bin:$(PATH)

.PHONY: run test test-all test-remote test-grid test-install test-hostile soak fuzz lint docs bundle bench bench-peers demo dist browsers release test-build

run: browsers release
	$(TABWIRE) serve $(ARGS)

test: test-build
	cargo test --locked
	$(NODE_TEST) tests/page/*.test.js
	$(NODE_TEST) $(TESTS)
	$(if $(LOAD_TESTS),$(NODE_TEST) --test-concurrency=1 $(LOAD_TESTS))

# Also the slow suites that `make test` runs on BiDi alone.
test-all:
	$(MAKE) test TEST_TARGETS=chrome-bidi,chrome-classic,firefox-bidi,firefox-classic

test-remote test-grid: test-%: test-build
	node tests/support/elsewhere/run.js $* $(NODE_TEST) $(CORE_TESTS)

# The promise on pages that fight back, at length: 5,000 actions over the four targets.
test-hostile: test-build
	HOSTILE_ACTIONS=$${HOSTILE_ACTIONS:-1250} $(NODE_TEST) tests/hostile/*.test.js

test-install: browsers
	ci/install-check.sh

soak: release
	ci/setup.sh test
	TABWIRE_BIN=$(TABWIRE) node tests/soak/run.js $(ARGS)

# The parsers are safe Rust, so no sanitizer is needed, and so no nightly compiler.
fuzz:
	cargo fuzz --version || cargo install --locked cargo-fuzz
	for parser in $$(cargo fuzz list); do $(FUZZ) $$parser -- -dict=fuzz/words.dict -max_len=300 -max_total_time=60 $(ARGS) || exit; done

lint:
	ci/setup.sh lint
	ci/lint.sh

docs:
	UPDATE_DOCS=1 cargo test --locked --lib reference

# After any change in src/page/js.
bundle:
	ci/setup.sh test
	node ci/bundle.js

bench: release
	ci/setup.sh test
	node benches/run.js $(ARGS)

bench-peers: release
	ci/setup.sh peers
	node benches/peers/run.js $(ARGS)

demo: browsers release
	$(TABWIRE) run examples/scenarios --browser chrome,firefox --report target/demo

dist: release
	ci/dist.sh

browsers:
	drivers/install.sh

release:
	cargo build --release --locked

test-build:
	ci/setup.sh test
	cargo build --locked
