# `make site` sets everything up and builds; `make test` checks everything.
PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
# The test extra brings Node.js, so the system needs none.
NPM := PATH="$(abspath $(BIN)):$$PATH" npm
TORCH := torch==2.13.0
CPU_INDEX := https://download.pytorch.org/whl/cpu

.PHONY: site serve studio install-site install install-test system lint test integration pins

# Offline, the site is still built, and the build says why it has no studio.
site: install-site
	-$(BIN)/python -m generator studio
	$(BIN)/python -m generator build $(ARGS)

studio: install-site
	$(BIN)/python -m generator studio

serve: install-site
	$(BIN)/python -m generator serve $(ARGS)

install-site: $(VENV)/.installed-site
install: $(VENV)/.installed
install-test: $(VENV)/.installed-test

$(VENV)/.installed-site: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"Fermata needs Python 3.11 or newer; name one, as in: make site PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	@echo "Installing the libraries; this takes a minute"
	$(PIP) --editable .
	@$(BIN)/python -m compileall -q generator
	touch $@

# Only training needs torch. On Linux, PyPI's is a 3 GB build for CUDA, so the CPU build is tried first.
$(VENV)/.installed: $(VENV)/.installed-site
	@$(BIN)/python -m pip show --quiet torch 2>/dev/null \
		|| $(PIP) --no-deps --retries 1 --timeout 10 --index-url $(CPU_INDEX) '$(TORCH)+cpu' 2>/dev/null \
		|| { echo "No CPU build at $(CPU_INDEX); taking PyPI's"; $(PIP) --no-deps '$(TORCH)' || true; }
	$(PIP) --editable '.[train]'
	touch $@

$(VENV)/.installed-test: $(VENV)/.installed
	$(PIP) --editable '.[test]'
	touch $@

# The workflows install exactly these versions.
pins: install-test
	$(BIN)/python -m pip freeze --exclude-editable --exclude torch >.github/constraints.txt

system:
	@bash .ci/system-packages

node_modules/.package-lock.json: package-lock.json | install-test
	$(NPM) ci --ignore-scripts --no-audit --no-fund

lint: install-test node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
	$(NPM) run --silent lint

# One thread a process: the test processes fill the cores.
test: system lint studio
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

# The site's main flows in Firefox and WebKit. One process: the browsers fill the cores.
# WebKit's sound can stall on a busy machine, so a failed test is tried again, and reported as such.
integration: install-test studio
	@bash .ci/system-packages browsers
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest tests/integration --reruns 2 $(ARGS)
