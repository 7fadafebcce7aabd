# The driver on a stand-in for a board (board.h): as it is, and with the xrt backend.

BOARD_DRIVER := build/boards/libfalcon_fpga.so
MODEL_DESIGN := build/sim/libfalcon_sim_model.so
XRT_BOARD_DRIVER := build/boards/xrt/libfalcon_fpga.so
XRT_SOURCES := sw_driver/src/transports/xrt.cpp host_tests/boards/xrt.cpp
XRT_INCLUDE := /usr/include/xrt

STAND_IN_SOURCES := $(addprefix host_tests/boards/,board.c cache.c linux.c)
STAND_IN_OBJECTS := $(patsubst %,build/driver/objects/%.o,\
  $(STAND_IN_SOURCES) $(filter-out %/processor.c,$(DRIVER_SOURCES))) $(CORE_OBJECTS)
STAND_IN_WRAPPED := open_local explicit_bzero falcon_wipe_words open close mmap read write ppoll \
  epoll_wait timerfd_settime clock_gettime
STAND_IN_LINK := -shared -pthread -ldl $(STAND_IN_WRAPPED:%=-Wl,--wrap=%) \
  -Wl,-soname,libfalcon_fpga.so,--no-undefined \
  -Wl,--version-script=sw_driver/exports.map,--version-script=host_tests/boards/exports.map

$(STAND_IN_SOURCES:%=build/driver/objects/%.o): host_tests/boards/board.h

$(BOARD_DRIVER): $(STAND_IN_OBJECTS) host_tests/boards/exports.map
	@mkdir -p $(@D)
	@$(CXX) $(OWN_CXX_RUNTIME) $(filter %.o,$^) $(STAND_IN_LINK) -o $@

$(MODEL_DESIGN): build/driver/objects/host_tests/boards/model_design.c.o \
    $(DRIVER_SOURCES:%=build/driver/objects/%.o) $(CORE_OBJECTS)
	@$(CXX) -shared -pthread $(OWN_CXX_RUNTIME) $^ -ldl -Wl,-Bsymbolic -o $@

# With the system's compiler, which XRT was built with.
$(XRT_BOARD_DRIVER): $(XRT_SOURCES) sw_driver/src/backends.c $(filter-out %/backends.c.o,$(STAND_IN_OBJECTS))
	@mkdir -p $(@D)
	@c++ -O2 -fPIC $(DRIVER_FLAGS) -DFALCON_FPGA_WITH_XRT -isystem $(XRT_INCLUDE) $(XRT_SOURCES) \
	  -x c sw_driver/src/backends.c -x none $(filter %.o,$^) $(STAND_IN_LINK) -lxrt_coreutil -luuid -o $@

lint-driver: $(patsubst %,build/driver/tidy/%.ok,$(wildcard host_tests/boards/*.c))
TEST_NEEDS += $(BOARD_DRIVER) $(MODEL_DESIGN)
test-pynq-releases: $(BOARD_DRIVER) $(MODEL_DESIGN) $(PACED_DESIGN) $(DRIVER_LIB) $(RTL_BACKEND) \
  build/sim/libfalcon_sim_s0k0v0.so $(VECTOR_FILES) $(REFERENCE_SHARED)
SYSTEM_TEST_NEEDS += $(XRT_BOARD_DRIVER) $(PACED_DESIGN)

.PHONY: board-cost
board-cost: $(BOARD_DRIVER) $(XRT_BOARD_DRIVER) $(PACED_DESIGN) $(BINDING) build/driver/host_cost $(TEST_PACKAGES) ## Count a request's instructions and system calls on uio, xrt and pynq
	@$(PYTHON) -m host_tests.boards.cost
