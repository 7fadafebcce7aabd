# The OpenSSL provider, on the checkout's driver. CMakeLists.txt builds it for installation.

PROVIDER := build/openssl/falcon_fpga.so
PROVIDER_OWN_SOURCES := $(wildcard sw_driver/openssl/*.c)
# Compiled in, so that they use the provider's libcrypto, whichever that is.
PROVIDER_SOURCES := $(PROVIDER_OWN_SOURCES) \
  $(addprefix sw_driver/keyfiles/,bare.c der.c encryption.c layouts.c support.c text.c writing.c)
PROVIDER_HEADERS := sw_driver/openssl/provider.h $(KEYFILE_HEADERS)
PROVIDER_FLAGS = -std=gnu11 -D_GNU_SOURCE $(WARNINGS) -Isw_driver/include -Isw_driver/keyfiles \
  -isystem $(OPENSSL_PREFIX)/include
LIBCRYPTO = $(OPENSSL_PREFIX)/lib/libcrypto.so -Wl,-z,now,-rpath,$(abspath $(OPENSSL_PREFIX))/lib
PROVIDER_LIBRARIES = -Lbuild/driver -lfalcon_fpga -Wl,-rpath,'$$ORIGIN/../driver' $(LIBCRYPTO)
OPENSSL_PREFIX := build/toolchain

# OpenSSL 4 has another binary interface, so the tests build everything again for it.
build/openssl4/%: OPENSSL_PREFIX := build/peers/openssl4
for_each_openssl = build/openssl/$(1) build/openssl4/$(1)

# It binds to the libcrypto of whichever program loads it. The toolchain's is only for linking.
$(call for_each_openssl,falcon_fpga.so): $(PROVIDER_SOURCES) $(PROVIDER_HEADERS) | $(DRIVER_LIB)
	@echo "== Building the OpenSSL provider"
	@mkdir -p $(@D)
	@$(CC) $(PROVIDER_FLAGS) -O2 -fPIC -fvisibility=hidden -shared -pthread $(PROVIDER_SOURCES) \
	  -o $@ $(PROVIDER_LIBRARIES) -Wl,--no-undefined

.PHONY: provider lint-provider
provider: $(PROVIDER) ## Build the OpenSSL provider, build/openssl/falcon_fpga.so

LINTS += lint-provider
lint-provider: $(patsubst %,build/openssl/tidy/%.ok,$(PROVIDER_OWN_SOURCES) $(call sources,host_tests/openssl,*.c))

build/openssl/tidy/%.ok: % $(PROVIDER_HEADERS) host_tests/openssl/checks.h .clang-tidy | $(TOOLCHAIN)
	@echo "clang-tidy $<"
	@$(RUN) clang-tidy --quiet $< -- $(PROVIDER_FLAGS)
	@mkdir -p $(@D) && touch $@

PROVIDER_CHECKS := host_tests/openssl/checks.c host_tests/openssl/checks.h

# For the tests: the provider built into a program, which sees keys being loaded and memory taken.
$(call for_each_openssl,provider_test): $(wildcard host_tests/openssl/calls/*.c) $(PROVIDER_CHECKS) \
    $(PROVIDER_SOURCES) $(PROVIDER_HEADERS) | $(DRIVER_LIB)
	@mkdir -p $(@D)
	@$(CC) $(PROVIDER_FLAGS) -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all \
	  $(filter %.c,$^) -o $@ $(PROVIDER_LIBRARIES) \
	  -Wl,--wrap=falcon_fpga_load_key,--wrap=falcon_fpga_secret_alloc

# A program that loads the module as any other does, and so is not linked with the driver.
$(call for_each_openssl,process_test): host_tests/openssl/process_test.c $(PROVIDER_CHECKS) | $(TOOLCHAIN)
	@mkdir -p $(@D)
	@$(CC) $(PROVIDER_FLAGS) -O1 -g -pthread $(filter %.c,$^) -o $@ $(LIBCRYPTO)

build/openssl/rival.so: host_tests/openssl/rival_provider.c | $(TOOLCHAIN)
	@mkdir -p $(@D)
	@$(CC) $(PROVIDER_FLAGS) -fPIC -shared $< -o $@

build/openssl/provider_cost: host_tests/openssl/provider_cost.c $(PROVIDER_CHECKS) | $(DRIVER_LIB)
	@mkdir -p $(@D)
	@$(CC) $(PROVIDER_FLAGS) -O2 $(filter %.c,$^) -o $@ $(PROVIDER_LIBRARIES)

.PHONY: provider-cost
provider-cost: $(PROVIDER) build/openssl/provider_cost build/sim/libfalcon_sim_paced.so ## Count the instructions of calls through OpenSSL
	@$(PYTHON) -m scripts.reports.provider_cost

PROVIDER_TESTS := falcon_fpga.so provider_test process_test
TEST_NEEDS += $(addprefix build/openssl/,$(PROVIDER_TESTS) rival.so)

# The peers that `make test-system` holds the provider against.
PEERS := host_tests/openssl/peers
BOUNCY_CASTLE := $(foreach part,prov pkix util,org.bouncycastle:bc$(part)-jdk18on:1.87)

build/peers/%/.installed: $(PEERS)/%.yml | $(TOOLCHAIN)
	build/bootstrap/bin/python scripts/install_toolchain.py $< $(@D)
	@touch $@

build/peers/noble/noble.mjs: $(PEERS)/noble.mjs $(PEERS)/package.json $(PEERS)/package-lock.json \
    build/peers/node/.installed
	@mkdir -p $(@D) && cp $(PEERS)/package*.json $(@D)
	PATH=$(CURDIR)/build/peers/node/bin:$$PATH npm ci --prefix $(@D) --ignore-scripts --no-audit --no-fund
	@cp $< $@

build/peers/java/BouncyCastle.class: $(PEERS)/BouncyCastle.java
	for artifact in $(BOUNCY_CASTLE); do mvn --batch-mode --quiet -Dartifact=$$artifact \
	  -DoutputDirectory=$(@D) org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy; done
	javac -Xlint:all,-path -Werror -cp '$(@D)/*' -d $(@D) $<

$(addprefix build/openssl4/,$(PROVIDER_TESTS)): build/peers/openssl4/.installed

SYSTEM_TEST_NEEDS += $(foreach name,$(PROVIDER_TESTS),$(call for_each_openssl,$(name))) \
  build/openssl/rival.so build/openssl/provider_cost build/peers/openssl/.installed build/peers/noble/noble.mjs \
  build/peers/java/BouncyCastle.class
