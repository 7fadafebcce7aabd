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

BINDING := build/driver/python/_native.abi3.so
BINDING_SOURCES := $(call sources,sw_driver/python/native,*.pyx *.pxi *.h) \
  $(wildcard sw_driver/tools/rsp_file.* sw_driver/src/nist_seeds.*)

BINDING_FLAGS := -fPIC -O2 -Wall -Werror -DPy_LIMITED_API=0x030A0000 \
  -Isw_driver/{include,src,tools,keyfiles,python/native} \
  -isystem build/toolchain/include -isystem build/toolchain/include/python3.??

build/driver/python/driver.pxd: scripts/generators/write_cython_declarations.py \
    sw_driver/include/falcon_fpga.h sw_driver/include/falcon_fpga_keys.h | $(TOOLCHAIN)
	@mkdir -p $(@D)
	@$(PYTHON) $< $@ $(filter %.h,$^)

build/driver/python/_native.o: build/driver/python/driver.pxd $(BINDING_SOURCES) $(KEYFILE_HEADERS) | $(TOOLCHAIN)
	@echo "== Building Python's native module"
	@$(PYTHON) -m cython -Werror -I$(@D) --module-name falcon_fpga._native $(filter %.pyx,$^) -o $(@:.o=.c)
	@$(CC) $(BINDING_FLAGS) -c $(@:.o=.c) -o $@

# The library's name is all that linking needs of it. So this can come first, and whatever needs the
# library gets Python's module with it.
$(BINDING): build/driver/python/_native.o $(BINDING_SOURCES) $(KEYFILE_OBJECTS)
	@$(CC) -shared -x c /dev/null -Wl,-soname,$(notdir $(DRIVER_LIB)) -o $(@D)/name.so
	@$(CC) -shared $(BINDING_FLAGS) $(filter %.o %.c,$^) $(KEYFILE_LIBRARIES) \
	  -Wl,--no-as-needed $(@D)/name.so -Wl,-rpath,'$$ORIGIN/..' -o $@.new && mv $@.new $@
	@$(PYTHON) -m compileall -q sw_driver/python/falcon_fpga

$(DRIVER_LIB): | $(BINDING)

all driver: $(COMMAND)
TEST_NEEDS += $(TEST_PACKAGES) $(COMMAND)

build/peers/arm64/.installed: host_tests/package/arm64_root.sh
	$< $(@D)
	@touch $@

SYSTEM_TEST_NEEDS += $(TEST_PACKAGES) build/peers/arm64/.installed

NOTEBOOKS := $(wildcard sw_driver/python/falcon_fpga/notebooks/*.ipynb)
DIST ?= build/dist
BUNDLE ?= build/board-bundle
# With the system's compilers, so that the wheel needs none of the toolchain's libraries.
PIP_WHEEL := env -u CC -u CXX -u MAKEFLAGS $(PYTHON) -m pip wheel --quiet --disable-pip-version-check --no-deps
CROSS := aarch64-linux-gnu
CROSS_LIBRARIES := build/aarch64/libraries
CROSS_SETTINGS := SYSTEM_NAME=Linux SYSTEM_PROCESSOR=aarch64 C_COMPILER=$(CROSS)-gcc CXX_COMPILER=$(CROSS)-g++ \
  FIND_ROOT_PATH=$(abspath $(CROSS_LIBRARIES)) PREFIX_PATH=$(abspath $(CROSS_LIBRARIES))
PYNQ_RELEASES := 3.0.1 3.1.2

ifneq ($(filter board-bundle,$(MAKECMDGOALS)),)
  $(call require,$(CROSS)-g++,install Debian's or Ubuntu's g++-$(CROSS))
endif

.PHONY: wheel board-bundle notebooks lab test-large-file test-pynq-releases

wheel: | $(TOOLCHAIN) ## Build the Python package for this machine, in build/dist/
	$(PIP_WHEEL) --wheel-dir $(DIST) .
	@ls $(DIST)/*.whl

$(CROSS_LIBRARIES)/.installed: sw_driver/aarch64.yml | $(TOOLCHAIN)
	build/bootstrap/bin/python scripts/install_toolchain.py $< $(@D)
	@touch $@

board-bundle: $(KAT_FILES) $(SOLMAE_KAT_FILES) $(CROSS_LIBRARIES)/.installed ## Gather the software for AArch64, the notebooks, the vectors and BOARD's overlay
	@rm -rf $(addprefix $(BUNDLE)/,*.whl native $(notdir $(PYNQ_FILES)))
	env -u CC -u CXX $(DRIVER_CMAKE) -B build/aarch64/cmake $(CROSS_SETTINGS:%=-DCMAKE_%) -DFALCON_FPGA_OPENSSL=ON \
	  -DFALCON_FPGA_SERVER=ON -DFALCON_FPGA_LIBUV=$(abspath $(CROSS_LIBRARIES))
	$(DRIVER_CMAKE_BUILD) build/aarch64/cmake
	build/toolchain/bin/cmake --install build/aarch64/cmake --prefix $(abspath $(BUNDLE))/native
	_PYTHON_HOST_PLATFORM=linux-aarch64 $(PIP_WHEEL) --wheel-dir $(BUNDLE) . \
	  $(CROSS_SETTINGS:%=-C cmake.define.CMAKE_%)
	@cp $(NOTEBOOKS) $(KAT_FILES) $(SOLMAE_KAT_FILES) $(BUNDLE)
	@if [ -f $(firstword $(PYNQ_FILES)) ]; then cp $(PYNQ_FILES) $(BUNDLE); cat $(BOARD_DIR)/clock.txt; else \
	  echo "There is no overlay in $(BOARD_DIR) yet, so the bundle has only the software."; fi
	@ls $(BUNDLE)

notebooks: $(NOTEBOOKS:sw_driver/python/falcon_fpga/%=build/%) ## Run the notebooks on the simulator, into build/notebooks/

build/notebooks/%.ipynb: sw_driver/python/falcon_fpga/notebooks/%.ipynb $(TEST_PACKAGES) \
    $(DRIVER_LIB) $(RTL_BACKEND) $(KAT_FILES)
	@mkdir -p $(@D) && cp $< $@
	FALCON_FPGA_BACKEND=rtl $(RUN) jupyter execute --inplace $@

# JupyterLab has an environment of its own, on top of the toolchain's.
LAB := build/lab
LAB_NOTEBOOKS := $(addprefix $(LAB)/notebooks/,$(notdir $(NOTEBOOKS)))

$(LAB)/.installed: sw_driver/python/lab-requirements.txt | $(TEST_PACKAGES)
	@echo "== Installing JupyterLab"
	build/toolchain/bin/python -m venv --system-site-packages --without-pip $(LAB)/environment
	$(LAB)/environment/bin/python $(PIP_INSTALL) --no-deps -r $<
	@touch $@

# Copied only once, so that the user's changes stay.
$(LAB)/notebooks/%.ipynb:
	@mkdir -p $(@D) && cp sw_driver/python/falcon_fpga/notebooks/$(@F) $@

lab: $(LAB)/.installed $(LAB_NOTEBOOKS) $(DRIVER_LIB) $(RTL_BACKEND) $(KAT_FILES) $(SOLMAE_KAT_FILES) ## Open the notebooks in JupyterLab, on the simulator (LAB_FLAGS go to Jupyter)
	FALCON_FPGA_BACKEND=$${FALCON_FPGA_BACKEND:-rtl} $(RUN) $(LAB)/environment/bin/jupyter-lab \
	  --notebook-dir=$(LAB)/notebooks $(LAB_FLAGS)

SYSTEM_TEST_NEEDS += $(LAB)/.installed $(RTL_BACKEND)

test-large-file: $(TEST_PACKAGES) $(COMMAND) $(DRIVER_LIB) $(VECTOR_FILES) ## Sign 1 GiB on the model, and show the peak memory
	$(RUN) pytest -s -m slow host_tests/files/test_command_line.py

# PYNQ 3 needs an older pycparser than the toolchain has.
build/pynq/%/pynq/__init__.py: | $(TOOLCHAIN)
	build/toolchain/bin/python $(PIP_INSTALL) --root-user-action=ignore --no-deps --upgrade \
	  --target build/pynq/$* pynq==$* pycparser==2.23

test-pynq-releases: $(PYNQ_RELEASES:%=build/pynq/%/pynq/__init__.py) $(TEST_PACKAGES) ## Repeat the PYNQ tests with PYNQ 3.0 and 3.1
	for release in $(PYNQ_RELEASES); do \
	  PYTHONPATH=$(CURDIR)/build/pynq/$$release $(RUN) pytest host_tests/boards/test_boards.py -k pynq; done
