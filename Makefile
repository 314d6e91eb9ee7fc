# TEST_TARGETS=chrome-bidi,firefox-classic narrows the engines and wires; TESTS names the files; ARGS goes to the program.
TESTS ?= tests/e2e/*.test.js
# What must hold wherever the browser runs.
CORE_TESTS ?= $(patsubst %,tests/e2e/%.test.js,navigation tasks browser-action settle)
NODE_TEST = node --test --test-reporter=spec --test-concurrency=2
TABWIRE = target/release/tabwire

export PATH := $(CURDIR)/drivers/.local/bin:$(PATH)

.PHONY: run test test-remote test-grid lint docs bench bench-peers demo dist browsers release test-build

run: browsers release
	$(TABWIRE) serve $(ARGS)

test: test-build
	cargo test --locked
	$(NODE_TEST) $(TESTS)

test-remote test-grid: test-%: test-build
	node tests/support/elsewhere/run.js $* $(NODE_TEST) $(CORE_TESTS)

lint:
	ci/setup.sh lint
	ci/lint.sh

docs:
	UPDATE_DOCS=1 cargo test --locked --lib reference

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
