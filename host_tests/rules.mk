# What the driver's tests need built, and the tests that need Debian packages.

TEST_NEEDS += build/sim/libfalcon_sim_s0k0v0.so

.PHONY: test-system
test-system: $(DRIVER_LIB) $(KAT_FILES) $(SYSTEM_TEST_NEEDS) ## Run the tests that need the packages in .ci/packages.txt
	$(RUN) pytest --numprocesses=$(JOBS) -m system
