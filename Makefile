# Each target sets up what it needs, inside this folder.
SYSTEM_PYTHON ?= python3
VENV ?= .venv
PYTHON = $(VENV)/bin/python
VENV_READY = $(VENV)/.ready

TOOLS ?= .tools
TOOLS_READY = $(TOOLS)/.ready
CLIS = @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0
TOOL_PACKAGES = $(CLIS) @xterm/headless@6 @xterm/addon-unicode11
# Apart from the others, so that only these run on the newer Node that Qwen Code needs.
MORE_TOOLS = $(TOOLS)/more
MORE_TOOLS_READY = $(MORE_TOOLS)/.ready
MORE_CLIS = opencode-ai@1.19.5 @github/copilot@1.0.102 @qwen-code/qwen-code@0.24.4
MORE_TOOL_PACKAGES = node@22.22.0 $(MORE_CLIS)
AIDER = aider-chat==0.86.2
export UNSTUCK_TOOLS = $(abspath $(TOOLS))

CONDA_PYTHON = $(TOOLS)/python
SHARED_SERVER_TESTS = tests/process tests/hooks/test_socket.py \
	$(patsubst %,tests/cli/test_%.py,doctor lost_socket shared_server takeover undo_commands)
CLI_TESTS_WITH_NO_AGENT = canvas connection keys lines report wire_types

# Real agent CLIs run with loopback as their only network.
AS_ROOT = $(if $(filter 0,$(shell id -u)),,--map-root-user)
OFFLINE = unshare --net $(AS_ROOT) sh -c 'ip link set lo up && exec "$$@"' offline

# The tests start Python hundreds of times, and each start would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

# More workers than cores, since many tests mostly wait for a process.
PARALLEL ?= -n 8 --dist worksteal
TESTS = tests

.PHONY: demo test test-without-probes test-conda test-live test-latest check bench wheel

demo: $(VENV_READY)
	$(VENV)/bin/unstuck demo

test: $(VENV_READY)
	$(PYTHON) -m pytest -q $(PARALLEL) $(TESTS)

# The tests in which a server runs agents, with no more knowledge of them than macOS gives.
test-without-probes: $(VENV_READY)
	UNSTUCK_PROBES=off $(PYTHON) -m pytest -q $(PARALLEL) tests/cli tests/process tests/rpc \
		$(patsubst %,--ignore tests/cli/test_%.py,$(CLI_TESTS_WITH_NO_AGENT))

# The shared server on conda-forge's newest Python, which is built for an old libc and so lacks
# some of `os`.
test-conda: $(CONDA_PYTHON)/bin/python
	$(MAKE) test SYSTEM_PYTHON=$< VENV=$(CONDA_PYTHON)/venv TESTS="$(SHARED_SERVER_TESTS)"

test-live: $(VENV_READY) $(TOOLS_READY) $(MORE_TOOLS_READY)
	$(OFFLINE) $(PYTHON) -m pytest -q -m live --ignore tests/editor -n 3 --dist worksteal

# The live tests on each CLI's newest release, which is installed beside the pinned one.
latest = $(shell echo $(1) | sed -E 's/@[0-9][0-9.]*/@latest/g')
test-latest:
	rm -f $(TOOLS)/latest/.ready $(TOOLS)/latest/more/.ready
	$(MAKE) test-live TOOLS=$(TOOLS)/latest AIDER=aider-chat \
		CLIS="$(call latest,$(CLIS))" MORE_CLIS="$(call latest,$(MORE_CLIS))"

check: $(VENV_READY)
	$(PYTHON) -m ruff check .
	$(PYTHON) -m ruff format --check .
	$(PYTHON) -m mypy
	$(VENV)/bin/lint-imports

bench: $(VENV_READY) $(VENV)/.playwright
	$(PYTHON) -m tests.bench.run

wheel: $(VENV_READY)
	$(PYTHON) -m build --wheel

$(VENV_READY): pyproject.toml
	@$(SYSTEM_PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"Unstuck needs Python 3.11 or later. Name one: make SYSTEM_PYTHON=python3.12")'
	test -x $(PYTHON) || $(SYSTEM_PYTHON) -m venv $(VENV)
	$(PYTHON) -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@

$(CONDA_PYTHON)/bin/python:
	@command -v micromamba >/dev/null || { echo "This needs micromamba on PATH." >&2; exit 1; }
	micromamba create --quiet --yes --prefix $(abspath $(CONDA_PYTHON)) \
		--override-channels --channel conda-forge python

$(TOOLS_READY):
	npm install --prefix $(TOOLS) --no-audit --no-fund $(TOOL_PACKAGES)
	touch $@

$(MORE_TOOLS_READY):
	npm install --prefix $(MORE_TOOLS) --no-audit --no-fund $(MORE_TOOL_PACKAGES)
	$(SYSTEM_PYTHON) -m venv $(MORE_TOOLS)/aider
	$(MORE_TOOLS)/aider/bin/pip install --quiet --disable-pip-version-check --upgrade $(AIDER)
	touch $@

-include client-ext/extension.mk
