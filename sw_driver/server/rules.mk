# falcon-fpga-server. libuv is part of the toolchain; CMakeLists.txt builds the same for installation.

SERVER := build/bin/falcon-fpga-server
SERVER_SOURCES := $(wildcard sw_driver/server/*.cpp)
SERVER_HEADERS := $(wildcard sw_driver/server/*.h) sw_driver/src/remote/protocol.h \
  sw_driver/include/falcon_fpga.h sw_driver/include/falcon_fpga_keys.h
SERVER_FLAGS := -std=c++17 $(WARNINGS) -Isw_driver/include -Isw_driver/src -Isw_driver/server \
  -isystem build/toolchain/include
# As one translation unit: most of each file's time would go to the same standard headers.
SERVER_UNIT := $(addprefix -include ,$(filter-out %/main.cpp,$(SERVER_SOURCES)))
SERVER_MAIN := sw_driver/server/main.cpp
LINK_DRIVER := -Lbuild/driver -lfalcon_fpga -Wl,-rpath,'$$ORIGIN/../driver'
SANITIZED := -O0 -gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all

$(SERVER): SERVER_BUILD := -O2 -D_FORTIFY_SOURCE=2 -fstack-protector-strong
build/server/sanitized: SERVER_BUILD := $(SANITIZED)
$(SERVER) build/server/sanitized: $(SERVER_SOURCES) $(SERVER_HEADERS) | $(DRIVER_LIB) $(KEYS_LIB)
	@echo "== Building $@"
	@mkdir -p $(@D) build/server
	@$(CXX) $(SERVER_FLAGS) $(SERVER_BUILD) $(SERVER_UNIT) -c $(SERVER_MAIN) -o build/server/$(@F).o
	@$(CXX) $(SERVER_BUILD) build/server/$(@F).o $(LINK_DRIVER) -lfalcon_fpga_keys \
	  -lcrypto -luv -pthread -o $@

.PHONY: server fuzz-server bench-server lint-server
all: $(SERVER)
server: $(SERVER) $(DRIVER_LIB) ## Build falcon-fpga-server, which shares a device among processes

# Its tests.

SERVER_TESTS := host_tests/server

build/server/fuzz_requests: $(SERVER_TESTS)/fuzz_requests.cpp sw_driver/server/requests.cpp \
    $(SERVER_HEADERS) | $(DRIVER_LIB)
	@mkdir -p $(@D)
	@$(CXX) $(SERVER_FLAGS) $(SANITIZED) -O1 -fsanitize=fuzzer $(filter %.cpp,$^) $(LINK_DRIVER) -o $@

build/server/%_client: $(SERVER_TESTS)/%_client.c sw_driver/include/falcon_fpga.h | $(DRIVER_LIB)
	@mkdir -p $(@D)
	@$(CC) -std=gnu11 -O2 $(WARNINGS) -Isw_driver/include $< $(LINK_DRIVER) -o $@

build/server/secret_client: $(SERVER_TESTS)/secret_client.cpp $(wildcard sw_driver/include/*) | $(DRIVER_LIB)
	@mkdir -p $(@D)
	@$(CXX) -std=c++20 -O2 $(WARNINGS) -Isw_driver/include $< $(LINK_DRIVER) -o $@

build/server/flaky_design.so: $(SERVER_TESTS)/flaky_design.cpp build/sim/libfalcon_sim_paced.so
	@mkdir -p $(@D)
	@$(CXX) -std=c++17 -shared -fPIC $(DRIVER_FLAGS) -I. $< \
	  $(filter %/known_answers.c.o,$(DRIVER_SOURCES:%=build/driver/objects/%.o)) $(LINK_DRIVER) -o $@

TEST_NEEDS += build/server/sanitized build/server/fuzz_requests build/server/exiting_client
SYSTEM_TEST_NEEDS += build/server/secret_client build/server/flaky_design.so

fuzz-server: build/server/fuzz_requests build/server/sanitized $(VECTOR_FILES) $(TEST_PACKAGES) ## Fuzz the server's parser, and a running server, for FUZZ_SECONDS (600)
	FUZZ_SECONDS=$(FUZZ_SECONDS) $(RUN) pytest --numprocesses=$(JOBS) -rP \
	  $(SERVER_TESTS)/test_server_fuzzing.py

BENCH_BACKEND ?= rtl
SERVER_BENCH_NEEDS := $(SERVER) build/server/batch_client build/sim/libfalcon_sim_paced.so
TEST_NEEDS += $(SERVER_BENCH_NEEDS)

bench-server: $(SERVER_BENCH_NEEDS) $(RTL_BACKEND) $(VECTOR_FILES) ## Measure the server's rate and fairness with 16 clients
	@$(PYTHON) -m host_tests.server.benchmark '$(BENCH_BACKEND)'

LINTS += lint-server
lint-server: build/server/tidy.ok

build/server/tidy.ok: $(SERVER_SOURCES) $(SERVER_HEADERS) $(SERVER_TESTS)/fuzz_requests.cpp \
    $(wildcard $(SERVER_TESTS)/*_client.c*) .clang-tidy | $(TOOLCHAIN)
	@echo "clang-tidy sw_driver/server"
	@$(RUN) clang-tidy --quiet --checks=-bugprone-suspicious-include $(SERVER_MAIN) -- \
	  $(SERVER_FLAGS) $(SERVER_UNIT)
	@$(RUN) clang-tidy --quiet $(SERVER_TESTS)/fuzz_requests.cpp -- $(SERVER_FLAGS)
	@$(RUN) clang-tidy --quiet $(SERVER_TESTS)/*_client.c -- -Isw_driver/include
	@$(RUN) clang-tidy --quiet $(SERVER_TESTS)/secret_client.cpp -- -std=c++20 -Isw_driver/include
	@mkdir -p $(@D) && touch $@

# nginx, with the openssl command of the same version, for `make test-system` and docs/nginx.md.

NGINX := build/nginx/.installed

$(NGINX): $(SERVER_TESTS)/nginx.yml | $(TOOLCHAIN)
	@echo "== Installing nginx under build/nginx"
	build/bootstrap/bin/python scripts/install_toolchain.py $< $(@D)
	touch $@

.PHONY: nginx
nginx: $(NGINX) ## Install nginx from conda-forge under build/nginx
SYSTEM_TEST_NEEDS += $(NGINX) $(SERVER_BENCH_NEEDS) $(RTL_BACKEND)
