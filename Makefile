PYTHON ?= python3
BIN := .venv/bin
QUICK := config contracts methods pinned registry results toolkit views
PAGES := docs $(wildcard *.md perf/*.md studies/*.md) studies/ground/scores.csv CITATION.cff LICENSE
SELDOM_IMPORTED := /(tests|transformers/models|torch/_inductor/(codegen|fx_passes|kernel)|mypyc?)/

.PHONY: demo test lint pytest quick docs install

demo: install
	$(BIN)/lnlbench demo

test: lint docs pytest

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

pytest: .venv/dev-installed
	$(BIN)/pytest -n auto -q

quick: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/pytest -n auto -q $(addprefix tests/,$(QUICK))

# The pages keep their places, so the same links work in the site and in the repository. They are copied because
# Zensical, pointed at the repository itself, would walk all of .venv, and hangs on that.
docs: .venv/dev-installed
	rm -rf build/pages
	mkdir -p build/pages
	tar -cf - $(PAGES) | tar -xf - -C build/pages
	$(BIN)/zensical build --clean --strict

install: .venv/installed

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -e .
	touch $@

# pip would compile on one core, and what is hardly ever imported too. A few files are for other Pythons.
.venv/dev-installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --no-compile -e '.[dev]'
	$(BIN)/python -m compileall -qq -j 0 -x '$(SELDOM_IMPORTED)' .venv/lib registry benchmark plugins || true
	touch $@ .venv/installed
