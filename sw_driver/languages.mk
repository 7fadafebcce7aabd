# The Go, Rust and C++ packages, against the checkout's driver. Plain `make` and `make test` need
# neither Go nor Rust.

WITH_DRIVER := $(CURDIR)/scripts/with_driver
GO := $(WITH_DRIVER) go -C sw_driver/go
CARGO := cd sw_driver/rust && $(WITH_DRIVER) cargo --quiet
CHECKOUT_PC := build/driver/falcon-fpga.pc build/driver/falcon-fpga-keys.pc

$(CHECKOUT_PC): build/driver/%.pc: sw_driver/include/falcon_fpga.h
	@mkdir -p $(@D)
	@printf '%s\n' 'Name: $*' 'Description: The driver in this checkout' \
	  "Version: $$(sed -n 's/^#define FALCON_FPGA_VERSION "\(.*\)"/\1/p' $<)" \
	  'Cflags: -I$(CURDIR)/$(<D)' \
	  'Libs: -L$(CURDIR)/$(@D) -Wl,-rpath,$(CURDIR)/$(@D) -l$(subst -,_,$*)' > $@

# $(call is_at_least,VERSION,COMMAND): succeeds if the first version that COMMAND prints is new enough.
is_at_least = { echo $(1); $(2) 2> /dev/null | grep -om1 '[0-9]\+\.[0-9.]\+' | head -1; } | \
  sort --check=quiet --version-sort
has_go = $(call is_at_least,1.26.2,$(WITH_DRIVER) go version)
has_rust = $(call is_at_least,0.1.85,$(WITH_DRIVER) cargo clippy --version) && \
  $(WITH_DRIVER) cargo fmt --version > /dev/null

.PHONY: compiler-go compiler-rust
compiler-go compiler-rust: compiler-%: | $(TOOLCHAIN)
	@$(has_$*) || { echo "== Installing $* under build/compilers"; \
	  build/bootstrap/bin/python scripts/install_toolchain.py sw_driver/$*/environment.yml build/compilers/$*; }

# Go and Cargo know best what is out of date, so they always run.
build/examples/sign-go: $(DRIVER_LIB) $(KEYS_LIB) $(CHECKOUT_PC) compiler-go
	@$(GO) build -o $(CURDIR)/$@ ./examples/sign

build/examples/sign-rust: $(DRIVER_LIB) $(KEYS_LIB) $(CHECKOUT_PC) compiler-rust
	@$(CARGO) build --release --features key-files --example sign
	@install -D build/rust/release/examples/sign $@

CPP_HEADERS := $(wildcard sw_driver/include/*)
CPP_FLAGS := -std=c++20 $(WARNINGS) -pedantic -Isw_driver/include -I. -isystem $(REFERENCE_DIR)
CPP_PROGRAM = mkdir -p $(@D) && $(CXX) $(CPP_FLAGS) $(filter %.cpp %.a,$^) -pthread \
  -L$(dir $(DRIVER_LIB)) -lfalcon_fpga -Wl,-rpath,'$$ORIGIN/../driver' -o $@

build/examples/sign-cpp: sw_driver/examples/cpp/sign.cpp $(CPP_HEADERS) $(DRIVER_LIB) $(KEYS_LIB)
	@$(CPP_PROGRAM) -lfalcon_fpga_keys -O2

build/languages/host_cost-cpp: host_tests/languages/host_cost.cpp $(CPP_HEADERS) $(DRIVER_LIB)
	@$(CPP_PROGRAM) -O2

build/languages/host_cost-go: $(DRIVER_LIB) $(CHECKOUT_PC) compiler-go
	@$(GO) build -o $(CURDIR)/$@ ./internal/hostcost

build/languages/host_cost-rust: $(DRIVER_LIB) $(CHECKOUT_PC) compiler-rust
	@$(CARGO) build --release --example host_cost
	@install -D build/rust/release/examples/host_cost $@

LANGUAGE_COST_PROGRAMS := $(addprefix build/languages/host_cost-,go rust cpp)

build/languages/cpp_test: host_tests/languages/cpp_test.cpp kat/vectors.h $(CPP_HEADERS) $(DRIVER_LIB) \
    $(KEYS_LIB) $(REFERENCE_LIB)
	@$(CPP_PROGRAM) -lfalcon_fpga_keys -fsanitize=address,undefined -fno-sanitize-recover=all

EXAMPLES := $(addprefix build/examples/sign-,go rust cpp)

.PHONY: examples bench-languages lint-cpp lint-go lint-rust
examples: $(EXAMPLES) $(RTL_BACKEND) ## Build build/examples/sign-go, sign-rust and sign-cpp

bench-languages: host-cost ## The same as host-cost, which counts Go, Rust and C++ too

lint-cpp: | $(REFERENCE_SOURCES)
	$(RUN) clang-tidy --quiet sw_driver/examples/cpp/*.cpp host_tests/languages/*.cpp -- $(CPP_FLAGS)

lint-go: $(CHECKOUT_PC) compiler-go
	@$(WITH_DRIVER) gofmt -d sw_driver/go host_tests/languages | { ! grep .; }
	$(GO) vet ./...

lint-rust: $(CHECKOUT_PC) compiler-rust
	$(CARGO) fmt --check
	$(CARGO) clippy --all-targets --all-features -- -D warnings

# An installation such as a user has, for the projects outside the checkout.
.PHONY: installed-for-tests
installed-for-tests: | $(TOOLCHAIN)
	@$(DRIVER_CMAKE) -B $(DRIVER_RELEASE)
	@$(DRIVER_CMAKE_BUILD) $(DRIVER_RELEASE) > /dev/null
	@build/toolchain/bin/cmake --install $(DRIVER_RELEASE) --prefix $(CURDIR)/build/installed > /dev/null

LINTS += lint-cpp
TEST_NEEDS += build/languages/cpp_test build/examples/sign-cpp
SYSTEM_TEST_NEEDS += lint-go lint-rust $(EXAMPLES) $(RTL_BACKEND) $(VECTOR_FILES) $(SOLMAE_VECTOR_FILES) \
  installed-for-tests $(LANGUAGE_COST_PROGRAMS)
