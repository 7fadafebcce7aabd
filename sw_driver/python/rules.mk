# The Python package: its command, wheel and notebooks.

TEST_PACKAGES := build/toolchain/.test-packages
COMMAND := build/bin/falcon-fpga

$(TEST_PACKAGES): host_tests/requirements.txt $(TOOLCHAIN)
	@echo "== Installing the Python packages that only tests and notebooks need"
	build/toolchain/bin/python $(PIP_INSTALL) --root-user-action=ignore --no-deps -r $<
	touch $@

$(COMMAND):
	@mkdir -p $(@D)
	@printf '#!/bin/sh\nexec python -P -m falcon_fpga "$$@"\n' > $@
	@chmod +x $@

all: $(COMMAND)
TEST_NEEDS += $(TEST_PACKAGES) $(COMMAND)

.PHONY: wheel

wheel: | $(TOOLCHAIN) ## Build the Python package for this machine, in build/dist/
	$(PYTHON) -m pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir build/dist .
	@ls build/dist/*.whl
