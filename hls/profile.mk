# Turns make variables into the macros of hls/common/profile.h, which holds the defaults.

comma := ,

# $(call chosen,NAME,PREFIX): the user's NAME, or else the variable PREFIX + NAME, or else nothing.
chosen = $(strip $(or $($(1)),$($(2)$(1))))

# $(call one_of,NAME,VALUE,ALLOWED): VALUE, if it is allowed.
one_of = $(if $(filter-out $(3),$(2))$(word 2,$(2)),$(error $(1) is '$(2)'; choose one of: $(3)),$(2))

# $(call bit_set,NAME,LIST,FIRST,SECOND): 1, 2 or 3 for a list that names FIRST, SECOND or both.
bit_set = $(if $(call one_of,$(1),$(2),$(3) $(4) both $(3)$(comma)$(4) $(4)$(comma)$(3)),$(strip \
  $(if $(filter $(3),$(2)),1,$(if $(filter $(4),$(2)),2,3))))

# $(call number_within,NAME,VALUE,LOW,HIGH): VALUE, if it is nothing or such a number.
number_within = $(if $(2),$(if $(shell awk -v f='$(2)' \
  'BEGIN { if (f ~ /^[0-9]+(\.[0-9]+)?$$/ && f >= $(3) && f <= $(4)) print 1 }'),$(2),\
  $(error $(1) is '$(2)'; give a number from $(3) to $(4))))

profile_number = $(addprefix -DFALCON_$(1)=,$(call one_of,$(1),$(call chosen,$(1),$(3)),$(2)))

OPERATOR_LATENCIES := 3 4 5 6 7 8 9 10 11 12
DIVIDER_LATENCIES := $(shell seq 17 58)

# AMD's operators take this many stages at about 100 MHz on UltraScale+, going by published Verilog
# from Vitis. The flow pins them to the profile, so a faster clock needs larger numbers.
VITIS_LATENCIES := ADD_LATENCY=5 MULTIPLY_LATENCY=5 DIVIDE_LATENCY=22 MEMORY_LATENCY=2 STEERING_LATENCY=4
ifeq ($(HLS),vitis)
  $(foreach latency,$(VITIS_LATENCIES),$(eval BOARD_$(latency)))
endif

# $(call steps,NAME,PREFIX,CYCLES): the latency that was chosen. If none was, a period of under 5 ns
# needs CYCLES.
steps = $(or $(call chosen,$(1),$(2)),$(shell awk 'BEGIN { if ($(call schedule_ns,$(2)) < 5) print $(3) }'))

# $(call profile_latencies,PREFIX): the options that make open-hls's operators as slow as the profile says.
profile_latencies = $(strip $(foreach pair,dadd:ADD dmul:MULTIPLY ddiv:DIVIDE dsqrt:DIVIDE,\
  $(addprefix --latency $(firstword $(subst :, ,$(pair)))=,$(call chosen,$(lastword $(subst :, ,$(pair)))_LATENCY,$(1)))))

# $(call profile_macros,PREFIX): the compiler's flags. PREFIX is empty, or BOARD_ for a board.
profile_macros = $(strip \
  $(addprefix -DFALCON_SCHEMES=,$(call bit_set,SCHEMES,$(call chosen,SCHEMES,$(1)),falcon,solmae)) \
  $(addprefix -DFALCON_DEGREES=,$(call bit_set,DEGREES,$(call chosen,DEGREES,$(1)),512,1024)) \
  $(call profile_number,SIGN_LANES,1 2 3 4 6,$(1)) \
  $(call profile_number,SIGN_CONTEXTS,1 2 3 4 6 8 12 16 24 32 48,$(1)) \
  $(call profile_number,KEY_SLOTS,1 2 4,$(1)) \
  $(call profile_number,VERIFY_LANES,1 2 4 8 16,$(1)) \
  $(subst half,2,$(call profile_number,ULTRARAM,0 1 half,$(1))) \
  $(call profile_number,ADD_LATENCY,$(OPERATOR_LATENCIES),$(1)) \
  $(call profile_number,MULTIPLY_LATENCY,$(OPERATOR_LATENCIES),$(1)) \
  $(call profile_number,DIVIDE_LATENCY,$(DIVIDER_LATENCIES),$(1)) \
  $(addprefix -DFALCON_MEMORY_LATENCY=,$(call one_of,MEMORY_LATENCY,$(call steps,MEMORY_LATENCY,$(1),2),1 2 3)) \
  $(addprefix -DFALCON_STEERING_LATENCY=,$(call one_of,STEERING_LATENCY,$(call steps,STEERING_LATENCY,$(1),3),2 3 4)))

# The MMCM's slowest output is 6.25 MHz, and the processing system's ports stop at 333 MHz.
clock_mhz = $(call number_within,CLOCK_MHZ,$(call chosen,CLOCK_MHZ,$(1)),10,333)

# $(call schedule_ns,PREFIX): the period that the cores are scheduled for. It follows a faster clock.
# It does not follow a slower one, since the paths would grow and use up what the slower clock gave.
schedule_ns = $(or $(call number_within,SCHEDULE_NS,$(SCHEDULE_NS),3,100),$(shell awk \
  -v ns='$(or $($(1)SCHEDULE_NS),5)' -v mhz='$(call clock_mhz,$(1))' \
  'BEGIN { printf "%.4g", (mhz * ns > 1000 ? 1000 / mhz : ns) }'))

# The shortest periods, in steps of 0.05 ns, at which open-hls keeps every loop's II. Longer latencies
# do not shorten them: each is a loop that hands its result to its own next iteration.
SHORTEST_NS_sign := 3.25
SHORTEST_NS_keygen := 3
SHORTEST_NS_verify := 3

# $(call require_period,KIND,PREFIX): for a recipe. Stops make if that core cannot be scheduled.
require_period = $(call require_at_least,$(1),$(call schedule_ns,$(2)),$(SHORTEST_NS_$(1)))
require_at_least = $(if $(and $(3),$(shell awk 'BEGIN { if ($(2) < $(3)) print 1 }')),\
  $(error falcon_$(1) cannot be scheduled for $(2) ns; give SCHEDULE_NS=$(3) or more, or CLOCK_MHZ=$(shell \
    awk 'BEGIN { print int(1000 / $(3)) }') or less))

# $(eval $(call record,FILE,TEXT)): a rule for FILE, which is as old as TEXT's last change.
# Make 4.3's `file` sometimes keeps the final newline, hence `strip`.
define record
$(1): $(if $(subst |$(strip $(file <$(1)))|,,|$(strip $(2))|),always)
	@mkdir -p $$(@D) && echo '$(2)' > $$@
endef
.PHONY: always
always:

PROFILE_MACROS := $(call profile_macros,)
PROFILE_PERIOD := $(if $(SCHEDULE_NS)$(CLOCK_MHZ),--period $(call schedule_ns,))
# Whatever is built from the profile depends on this file.
PROFILE_STAMP := build/profile.txt
$(eval $(call record,$(PROFILE_STAMP),$(PROFILE_MACROS) $(PROFILE_PERIOD)))
