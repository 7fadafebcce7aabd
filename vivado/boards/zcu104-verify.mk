# The ZCU104 with verifiers alone. Eight would fit, but four take all that the wrapper can feed.
include vivado/boards/zcu104.mk
BOARD_CORES := verify=4
BOARD_CLOCK_MHZ := 275
