PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
CANVAS := $(shell find frontend -name node_modules -prune -o -type f -print)

.PHONY: run test test-long check browser

run: .venv/installed
	$(BIN)/graphbuilder app $(ARGS)

test: .venv/dev-installed browser
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile $(ARGS)

# The slowest tests, and the generated ones with many more cases.
test-long: .venv/dev-installed browser
	$(BIN)/python -m pytest --numprocesses 2 -m 'long or hypothesis' --hypothesis-profile long $(ARGS)

check: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	cd frontend && npm run check

.venv/created: .python-version
	@command -v $(PYTHON) >/dev/null || { echo "graphbuilder needs Python $$(cat $<), which" \
	  "is not on the PATH. Install it, or name it: make run PYTHON=/path/to/python" >&2; exit 1; }
	$(PYTHON) -m venv --clear .venv
	touch $@

# Installing also builds the canvas, so a change to its source installs again.
.venv/installed: pyproject.toml $(CANVAS) | .venv/created
	$(BIN)/python -m pip install --editable .
	touch $@

.venv/dev-installed: pyproject.toml $(CANVAS) | .venv/created
	$(BIN)/python -m pip install --editable '.[dev]'
	touch $@ .venv/installed

# The headless shell, which starts a page sooner than all of Chromium does.
# The one on the PATH, else Debian's (as root, in a container), else Playwright's own.
browser: .venv/dev-installed
	@command -v chromium-headless-shell >/dev/null \
	  || { [ "$$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release \
	       && apt-get update \
	       && apt-get install --yes --no-install-recommends chromium-headless-shell; } \
	  || $(BIN)/playwright install --only-shell $$([ "$$(id -u)" = 0 ] && echo --with-deps) chromium
