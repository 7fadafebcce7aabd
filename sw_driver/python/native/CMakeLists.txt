# The wheel's native module, beside its own copy of the library.
# The headers of the stable ABI are the same for every 64-bit Linux, so these suit a board too.
execute_process(
  COMMAND ${Python_EXECUTABLE} -c "import sysconfig; print(sysconfig.get_path('include'))"
  OUTPUT_VARIABLE python_headers OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT EXISTS ${python_headers}/Python.h)
  message(FATAL_ERROR "Python's headers are missing. On Debian or Ubuntu, install python3-dev.")
endif()

set(declare ${root}/scripts/generators/write_cython_declarations.py)
set(headers ${PROJECT_SOURCE_DIR}/include/falcon_fpga.h ${PROJECT_SOURCE_DIR}/include/falcon_fpga_keys.h)
file(GLOB parts *.pyx *.pxi)
add_custom_command(OUTPUT _native.c DEPENDS ${parts} ${declare} ${headers} VERBATIM
  COMMAND ${Python_EXECUTABLE} ${declare} driver.pxd ${headers}
  COMMAND ${Python_EXECUTABLE} -m cython -I. --module-name falcon_fpga._native -o _native.c
    ${CMAKE_CURRENT_SOURCE_DIR}/_native.pyx)
add_library(_native MODULE _native.c ../../tools/rsp_file.c ../../src/nist_seeds.c)
set_target_properties(_native PROPERTIES PREFIX "" SUFFIX .abi3.so INSTALL_RPATH $ORIGIN)
target_compile_definitions(_native PRIVATE Py_LIMITED_API=0x030A0000)
target_include_directories(_native PRIVATE . ../../src ../../tools ${python_headers})
target_link_libraries(_native PRIVATE keyfiles)
install(TARGETS _native falcon_fpga LIBRARY DESTINATION falcon_fpga)
