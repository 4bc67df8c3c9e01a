PYTHON ?= python3
BIN := .venv/bin
DEMO := build/demo
KERNELS := $(shell grep -rl --include='*.py' '^. cython kernel' lshsk) $(shell find lshsk -name '*.pxd')

.PHONY: demo test lint install clean

demo: install
	rm -rf $(DEMO)
	$(BIN)/lshsk index sample_images/library --index $(DEMO)/db
	$(BIN)/lshsk query sample_images/crop.png --index $(DEMO)/db --report $(DEMO)/report.html
	$(BIN)/lshsk detect sample_images/piping.png --marks sample_images/legend --count --draw $(DEMO)/piping.png
	$(BIN)/lshsk sketch sample_images/library/lighthouse.png -o $(DEMO)/lighthouse.npz
	$(BIN)/lshsk reconstruct $(DEMO)/lighthouse.npz -o $(DEMO)/lighthouse-4x.png --scale 4
	@echo "Now open $(DEMO)/report.html, $(DEMO)/piping.png and $(DEMO)/lighthouse-4x.png"

test: install
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

install: .venv/installed

clean:
	rm -rf .venv build dist *.egg-info
	find lshsk -name '*.so' -delete

define INSTALL
$(PYTHON) -m venv .venv
@echo "Installing, and compiling the kernels. This takes a few minutes, once."
$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
endef
RECOMPILE := $(BIN)/python -c 'import setuptools; setuptools.setup()' --quiet build_ext --inplace

# An edited kernel has no effect until it is compiled again.
.venv/installed: pyproject.toml $(KERNELS)
	$(if $(filter pyproject.toml,$?),$(INSTALL),$(RECOMPILE))
	$(BIN)/python -m compileall -q lshsk
	touch $@
