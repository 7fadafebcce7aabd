# The ZCU104, with a second verifier in place of the key generator
include vivado/boards/zcu104.mk
BOARD_CORES := sign,verify=2
BOARD_CLOCK_MHZ := 281
