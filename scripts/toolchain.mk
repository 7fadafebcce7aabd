# Installs the pinned tools under build/, without root. Rules that use a tool depend on $(TOOLCHAIN).

CONDA_PACKAGES := build/toolchain/.conda-packages
TOOLCHAIN := build/toolchain/.python-packages
PIP_INSTALL := -m pip install --quiet --disable-pip-version-check

$(CONDA_PACKAGES): environment.yml scripts/bootstrap-requirements.txt
	@echo "== Installing the toolchain under build/toolchain"
	python3 -m venv build/bootstrap
	build/bootstrap/bin/python $(PIP_INSTALL) -r scripts/bootstrap-requirements.txt
	build/bootstrap/bin/python scripts/install_toolchain.py environment.yml build/toolchain
	touch $@

$(TOOLCHAIN): requirements.txt $(CONDA_PACKAGES)
	@echo "== Installing the Python tools"
	build/toolchain/bin/python $(PIP_INSTALL) --root-user-action=ignore -r requirements.txt
	@# The standard library comes without valid bytecode, which would slow every start of Python.
	@build/toolchain/bin/python -m compileall -qq -x 'site-packages|test|idlelib' build/toolchain/lib/python3.*[0-9][0-9]
	touch $@

.PHONY: toolchain
toolchain: $(TOOLCHAIN) ## Install the pinned tools under build/
