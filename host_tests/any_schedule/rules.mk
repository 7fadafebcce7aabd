# The cores under schedules that are not our own: AMD's latencies, and open-hls --hostile.

ANY_SCHEDULE := build/any-schedule
SCHEDULES ?= 1 2 3 4
# An even seed gets several lanes, and still slower operators.
WIDE_AND_SLOW := SIGN_LANES=2 SIGN_CONTEXTS=8 ULTRARAM=1 VERIFY_LANES=16 \
  ADD_LATENCY=8 MULTIPLY_LATENCY=9 DIVIDE_LATENCY=31 MEMORY_LATENCY=3 STEERING_LATENCY=4
schedule_profile = $(if $(filter %0 %2 %4 %6 %8,$(1)),$(WIDE_AND_SLOW),$(VITIS_LATENCIES))

# $(call hostile_core,KIND,NAME,SEED[,OPTIONS]): that core as the top function NAME, and its bench as
# build/cosim/NAME_bench.
define hostile_core
$(foreach setting,$(call schedule_profile,$(3)),$(eval $(2)_$(setting)))
$(ANY_SCHEDULE)/$(2).profile: host_tests/any_schedule/rules.mk hls/profile.mk
	@mkdir -p $$(@D)
	@printf '%s\n' $(foreach macro,$(addprefix FALCON_,$(call schedule_profile,$(3))) falcon_$(1)=$(2),\
	  '#undef $(firstword $(subst =, ,$(macro)))' '#define $(subst =, ,$(macro))') > $$@
$(ANY_SCHEDULE)/$(2).cpp: $(ANY_SCHEDULE)/$(2).profile $$(wildcard hls/$(1)/*.* hls/$(1)/*/*.h)
	@printf '#include "%s"\n' $$(<F) $(1)/falcon_$(1).cpp > $$@
$(call hls_top,$(2),$(ANY_SCHEDULE)/$(2).cpp,$(ANY_SCHEDULE),--hostile $(3) $(4) $(call profile_latencies,$(2)_))
$(call hostile_bench,$(2)_bench,$(2),hls/bench/$(1)_bench.cpp)
endef

define hostile_bench
$(call hls_program,$(1),$(2),$(3),-include $(ANY_SCHEDULE)/$(2).profile)
build/bench/$(1).o: $(ANY_SCHEDULE)/$(2).profile
endef

$(foreach seed,$(sort 1 $(SCHEDULES)),\
  $(foreach kind,$(CORE_KINDS),$(eval $(call hostile_core,$(kind),hostile_$(kind)_$(seed),$(seed))))\
  $(eval $(call hostile_bench,hostile_company_$(seed)_bench,hostile_sign_$(seed),host_tests/signer/company_bench.cpp)))

# A signer whose sampler may wait for the generator's last word before it has asked for the wipe.
# Only some seeds take that liberty, and a change to the signer can change which.
LOOSE_SAMPLER := $(ANY_SCHEDULE)/loose/sign/sampler/sampler.h
$(eval $(call hostile_core,sign,loose_sign,7,-I $(ANY_SCHEDULE)/loose))
$(ANY_SCHEDULE)/loose_sign.v: $(LOOSE_SAMPLER)
build/cosim/loose_sign.o: MODEL_CXXFLAGS := -O0  # it does not run for long
$(LOOSE_SAMPLER): hls/sign/sampler/sampler.h
	@mkdir -p $(@D) && grep -vF 'hls::fence({links.refills}, {links.random_words});' $< > $@

hostile_benches = $(foreach seed,$(1),$(foreach name,$(CORE_KINDS) company,build/cosim/hostile_$(name)_$(seed)_bench))
ANY_SCHEDULE_VECTORS := vectors-for-benches build/kat/solmae512.vectors build/kat/solmae1024.vectors
TEST_NEEDS += $(filter-out %keygen_1_bench,$(call hostile_benches,1)) $(ANY_SCHEDULE_VECTORS)

.PHONY: test-any-schedule
test-any-schedule: $(call hostile_benches,$(SCHEDULES)) build/cosim/loose_sign_bench $(ANY_SCHEDULE_VECTORS) ## Run the cores on RTL with hostile schedules (SCHEDULES=1 2 3 4)
	SCHEDULES='$(SCHEDULES)' $(RUN) pytest --numprocesses=$(JOBS) -m '' host_tests/any_schedule/test_any_schedule.py

.PHONY: test-periods
test-periods: $(OPEN_HLS) $(HLS_GENERATED) | $(TOOLCHAIN) ## Compile each core at both ends of SCHEDULE_NS and of the latencies
	$(RUN) pytest --numprocesses=$(JOBS) -m '' host_tests/any_schedule/test_periods.py
