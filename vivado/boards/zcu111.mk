# AMD ZCU111
PART := xczu28dr-ffvg1517-2-e
BOARD_FILES := xilinx.com:zcu111:part0:*
BOARD_LUTS := 425280
BOARD_LUT_PERCENT := 70
BOARD_DSPS := 4272
BOARD_BRAM36 := 1080
BOARD_URAMS := 80
BOARD_DDR_GB := 4

# The default design. The same name without BOARD_ overrides each.
BOARD_CLOCK_MHZ := 283
BOARD_SCHEDULE_NS := 3.3
BOARD_CORES := sign=2,keygen,verify=2
BOARD_SCHEMES := falcon
BOARD_SIGN_LANES := 6
BOARD_SIGN_CONTEXTS := 48
# A second slot would take a few block RAMs too many.
BOARD_KEY_SLOTS := 1
BOARD_VERIFY_LANES := 16
BOARD_ULTRARAM := half
