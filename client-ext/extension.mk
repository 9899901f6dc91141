# The protocol's generated files, the VS Code extension and the editor tests.
EXT_READY = client-ext/node_modules/.ready
VSIX = dist/unstuck.vsix
PLAYWRIGHT_READY = $(VENV)/.playwright
# The server's libraries as wheels, for the test of the extension's own install, which is offline.
WHEELHOUSE = $(TOOLS)/wheelhouse
EDITORS = $(TOOLS)/editors
# The web page's bundle is committed, so that an install needs no npm.
PAGE = server/unstuck/cli/web/static
EDITOR_TESTS ?= tests/editor

.PHONY: protocol vsix page check-ext editors test-editor screenshots

protocol: $(VENV_READY)
	$(PYTHON) -m protocol.generate

vsix: $(VENV_READY) $(EXT_READY)
	rm -rf client-ext/dist
	$(PYTHON) -m pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir client-ext/dist .
	cp LICENSE client-ext/
	mkdir -p $(dir $(VSIX))
	cd client-ext && npm run --silent build && npm run --silent package -- --out $(abspath $(VSIX))

page: $(EXT_READY)
	cd client-ext && npm run --silent build-page -- --outdir=$(abspath $(PAGE))

check-ext: $(EXT_READY)
	cd client-ext && npm run --silent check
	$(MAKE) --silent page PAGE=dist/page
	@cmp dist/page/page.js $(PAGE)/page.js && cmp dist/page/page.css $(PAGE)/page.css || { \
		echo "The web page's bundle is out of date. Run: make page" >&2; exit 1; }

# Each comes from conda-forge unless it is on PATH.
editors:
	@for program in code-server nvim ntfy caddy; do \
		command -v $$program >/dev/null || test -x $(EDITORS)/$$program/bin/$$program || { \
			command -v micromamba >/dev/null || { \
				echo "The editor tests need $$program, or micromamba to install it, on PATH." >&2; \
				exit 1; }; \
			micromamba create --quiet --yes --prefix $(abspath $(EDITORS))/$$program \
				--override-channels --channel conda-forge $$program || exit; }; \
	done

test-editor: vsix editors $(TOOLS_READY) $(PLAYWRIGHT_READY) $(WHEELHOUSE)/.ready
	$(OFFLINE) $(PYTHON) -m pytest -q -p tests.editor.plugin --vsix $(VSIX) $(EDITOR_TESTS)

screenshots:
	$(MAKE) test-editor EDITOR_TESTS="tests/editor/screenshots.py tests/editor/phone/screenshots.py"

$(EXT_READY): client-ext/package-lock.json
	cd client-ext && npm ci --no-audit --no-fund --loglevel error
	touch $@

$(PLAYWRIGHT_READY): $(VENV_READY)
	$(PYTHON) -m pip install --quiet --disable-pip-version-check --editable '.[editor]'
	touch $@

$(WHEELHOUSE)/.ready: $(VENV_READY)
	$(PYTHON) -m pip wheel --quiet --disable-pip-version-check --wheel-dir $(WHEELHOUSE) .
	rm $(WHEELHOUSE)/unstuck-*.whl
	touch $@
