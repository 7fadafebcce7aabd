# The key-file library, on the checkout's driver. CMakeLists.txt builds it for installation.

KEYS_LIB := build/driver/libfalcon_fpga_keys.so
KEYFILE_SOURCES := $(wildcard sw_driver/keyfiles/*.c)
KEYFILE_HEADERS := $(wildcard sw_driver/keyfiles/*.h sw_driver/include/*.h)
KEYFILE_FLAGS := -std=gnu11 -D_GNU_SOURCE $(WARNINGS) -Isw_driver/include -isystem build/toolchain/include
KEYFILE_OBJECTS := $(KEYFILE_SOURCES:sw_driver/%.c=build/driver/%.o)
# Binding a function at its first call saves the vector registers, and any key in them, on the stack.
KEYFILE_LIBRARIES := build/toolchain/lib/libcrypto.so -Wl,-z,now,-rpath,$(CURDIR)/build/toolchain/lib

build/driver/keyfiles/%.o: sw_driver/keyfiles/%.c $(KEYFILE_HEADERS) | $(TOOLCHAIN)
	@mkdir -p $(@D)
	@$(CC) $(KEYFILE_FLAGS) -O2 -fPIC -fvisibility=hidden -c $< -o $@

$(KEYS_LIB): $(KEYFILE_OBJECTS) sw_driver/exports.map | $(DRIVER_LIB)
	@echo "== Linking the key-file library"
	@$(CC) -shared $(KEYFILE_OBJECTS) -L$(@D) -lfalcon_fpga -Wl,-rpath,'$$ORIGIN' $(KEYFILE_LIBRARIES) \
	  -Wl,--version-script=sw_driver/exports.map,--no-undefined -o $@

driver: $(KEYS_LIB)
TEST_NEEDS += $(KEYS_LIB) build/fuzz/fuzz_key_files build/driver/traces_test

build/driver/traces_test: host_tests/files/traces_test.c $(KEYFILE_HEADERS) | $(DRIVER_LIB) $(KEYS_LIB)
	@$(CC) $(KEYFILE_FLAGS) -O1 $< -L$(@D) -lfalcon_fpga_keys -lfalcon_fpga -Wl,-z,now,-rpath,'$$ORIGIN' -o $@

KEYFILE_FUZZER := host_tests/files/fuzz_key_files.c

fuzz-parsers: build/fuzz/fuzz_key_files
build/fuzz/fuzz_key_files: $(KEYFILE_FUZZER) $(KEYFILE_SOURCES) $(KEYFILE_HEADERS) | $(DRIVER_LIB)
	@mkdir -p $(@D)
	@$(CC) $(KEYFILE_FLAGS) -O1 -gline-tables-only -fsanitize=fuzzer,address,undefined \
	  -fno-sanitize-recover=all $(filter %.c,$^) -Lbuild/driver -lfalcon_fpga -Wl,-rpath,'$$ORIGIN/../driver' \
	  $(KEYFILE_LIBRARIES) -Wl,--wrap=falcon_fpga_secret_alloc,--wrap=falcon_fpga_secret_free -o $@

LINTS += lint-keyfiles
.PHONY: lint-keyfiles
lint-keyfiles: $(patsubst %,build/driver/keyfiles/tidy/%.ok,$(KEYFILE_SOURCES) $(KEYFILE_FUZZER) \
  host_tests/files/traces_test.c)

build/driver/keyfiles/tidy/%.ok: % $(KEYFILE_HEADERS) .clang-tidy | $(TOOLCHAIN)
	@echo "clang-tidy $<"
	@$(RUN) clang-tidy --quiet $< -- $(KEYFILE_FLAGS)
	@mkdir -p $(@D) && touch $@
