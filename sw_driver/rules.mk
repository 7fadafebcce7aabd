# The driver as the checkout uses it, with the cores' assertions on. CMakeLists.txt builds the same
# sources for installation.

DRIVER_LIB := build/driver/libfalcon_fpga.so
RTL_BACKEND := build/sim/libfalcon_sim_s1k1v1.so
DRIVER_SOURCES := $(filter-out %/xrt.cpp,$(call sources,sw_driver/src,*.c *.cpp)) \
  $(addprefix sw_driver/freestanding/falcon_,job.c bus.c ring.c)
DRIVER_HEADERS := $(call sources,sw_driver/src sw_driver/include sw_driver/freestanding,*.h *.bin) \
  $(REGS_HEADER) hls/common/job_format.h rtl_wrappers/sim/falcon_sim.h open_hls/include/hls_stream.h \
  $(wildcard hls/*/falcon_*.h) hls/common/profile.h $(PROFILE_STAMP)
DRIVER_FLAGS := $(WARNINGS) $(PROFILE_MACROS) -D_GNU_SOURCE -Isw_driver/include -Isw_driver/src -Ihls \
  -Isw_driver/freestanding -Iopen_hls/include -Irtl_wrappers/sim -isystem build/generated \
  -DFALCON_FPGA_DEFAULT_RTL_LIBRARY='"$$ORIGIN/../sim/$(notdir $(RTL_BACKEND))"'
driver_standard = $(if $(filter %.c,$(1)),-std=gnu11,-std=c++17)

# $(call driver_variant,FOLDER,FLAGS): any C or C++ source X compiles to FOLDER/X.o.
define driver_variant
$(1)/%.o: % $$(DRIVER_HEADERS) | $$(TOOLCHAIN)
	@mkdir -p $$(@D)
	@$$(CC) $$(call driver_standard,$$<) $$(DRIVER_FLAGS) $(2) -c $$< -o $$@
endef
$(eval $(call driver_variant,build/driver/objects,-O2 -fno-plt -fPIC -fvisibility=hidden))

# nodelete: the model's streams and the C++ runtime keep memory until the process ends, and each
# dlclose() would lose it.
$(DRIVER_LIB): $(DRIVER_SOURCES:%=build/driver/objects/%.o) $(CORE_OBJECTS) sw_driver/exports.map
	@echo "== Linking the driver"
	@$(CXX) -shared -pthread $(OWN_CXX_RUNTIME) $(filter %.o,$^) -ldl -o $@ \
	  -Wl,--version-script=sw_driver/exports.map,--no-undefined,-z,nodelete

.PHONY: driver install-driver
driver: $(DRIVER_LIB) ## Build the C library and the model, for the checkout's Python package

# The host's compilers, so that the result does not depend on the toolchain's run-time libraries.
DRIVER_CMAKE = build/toolchain/bin/cmake -S sw_driver --log-level=WARNING \
  -DPython_EXECUTABLE=$(CURDIR)/build/toolchain/bin/python
# CMake runs the host's make, which may be too old for the job server of the make that runs this.
DRIVER_CMAKE_BUILD = env -u MAKEFLAGS CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) build/toolchain/bin/cmake --build
DRIVER_RELEASE := build/driver/release
PREFIX ?= /usr/local

install-driver: | $(TOOLCHAIN) ## Install the C library under PREFIX, with pkg-config and CMake files
	$(DRIVER_CMAKE) -B $(DRIVER_RELEASE) -DCMAKE_INSTALL_PREFIX=$(abspath $(PREFIX)) \
	  -DFALCON_FPGA_LIBUV=$(CURDIR)/build/toolchain
	$(DRIVER_CMAKE_BUILD) $(DRIVER_RELEASE) --target install

TEST_NEEDS += $(DRIVER_LIB) $(RTL_BACKEND)

DRIVER_TIDY_SOURCES := $(DRIVER_SOURCES) \
  $(call sources,sw_driver/examples sw_driver/tools host_tests/driver,*.c) host_tests/driver/paced_design.cpp

LINTS += lint-driver
.PHONY: lint-driver
lint-driver: $(DRIVER_TIDY_SOURCES:%=build/driver/tidy/%.ok)

build/driver/tidy/%.ok: % $(DRIVER_HEADERS) .clang-tidy | $(TOOLCHAIN)
	@echo "clang-tidy $<"
	@$(RUN) clang-tidy --quiet $< -- $(call driver_standard,$<) $(DRIVER_FLAGS)
	@mkdir -p $(@D) && touch $@

include $(addprefix sw_driver/,$(addsuffix /rules.mk,keyfiles freestanding secure_boot export)) sw_driver/languages.mk
