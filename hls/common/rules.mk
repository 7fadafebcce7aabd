# Tests of the parts that the cores share, through a small core that exposes each of them.

$(eval $(call hls_top,common_probe,host_tests/common_parts/common_probe.cpp,build/probe))
$(eval $(call hls_runner,common_probe))

HLS_TIDY_SOURCES += host_tests/common_parts/common_probe.cpp
TEST_NEEDS += build/csim/common_probe_runner
