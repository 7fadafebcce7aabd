# The C library with the model, for installation, cross-compilation and the wheel. It needs no HLS
# toolchain: only C and C++ compilers, and a Python with build-requirements.txt.
cmake_minimum_required(VERSION 3.22)

file(STRINGS include/falcon_fpga.h version REGEX "define FALCON_FPGA_VERSION")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
project(falcon_fpga VERSION ${version} LANGUAGES C CXX
  DESCRIPTION "Driver for the Falcon signature accelerator")

option(FALCON_FPGA_XRT "Build the xrt backend, which links against XRT" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
find_package(Threads REQUIRED)
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter)

cmake_path(GET PROJECT_SOURCE_DIR PARENT_PATH root)
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})

execute_process(COMMAND ${Python_EXECUTABLE} -c "import mpmath, peakrdl, peakrdl_cheader"
  RESULT_VARIABLE missing ERROR_QUIET)
if(missing)
  message(FATAL_ERROR "The table and register generators need Python packages. Run:\n"
    "  ${Python_EXECUTABLE} -m pip install -r ${PROJECT_SOURCE_DIR}/build-requirements.txt")
endif()

set(generated_headers ${generated}/falcon_regs.h)
add_custom_command(OUTPUT ${generated}/falcon_regs.h
  COMMAND ${Python_EXECUTABLE} -m peakrdl c-header ${root}/rtl_wrappers/falcon_regs.rdl
    -o ${generated}/falcon_regs.h --std gnu99
  DEPENDS ${root}/rtl_wrappers/falcon_regs.rdl VERBATIM)

# As in hls/rules.mk: `#include "x.h"` in hls/ names the output of scripts/generators/generate_x.py.
file(GLOB_RECURSE hls_files ${root}/hls/*.h ${root}/hls/*.cpp)
foreach(hls_file IN LISTS hls_files)
  file(STRINGS ${hls_file} includes REGEX "^#include \"[a-z_]+\\.h\"")
  list(TRANSFORM includes REPLACE "^#include \"([a-z_]+).*" "\\1")
  list(APPEND tables ${includes})
endforeach()
list(REMOVE_DUPLICATES tables)
foreach(table IN LISTS tables)
  if(EXISTS ${root}/scripts/generators/generate_${table}.py)
    add_custom_command(OUTPUT ${generated}/${table}.h
      COMMAND ${Python_EXECUTABLE} ${root}/scripts/generators/generate_${table}.py ${generated}/${table}.h
      DEPENDS ${root}/scripts/generators/generate_${table}.py VERBATIM)
    list(APPEND generated_headers ${generated}/${table}.h)
  endif()
endforeach()

file(GLOB sources CONFIGURE_DEPENDS src/*.c src/*/*.c src/transports/model*.cpp
  freestanding/falcon_job.c freestanding/falcon_bus.c freestanding/falcon_ring.c
  ${root}/hls/*/falcon_*.cpp)
file(GLOB known_answers src/local/known_answers/*.bin)
set_source_files_properties(src/local/known_answers.c PROPERTIES OBJECT_DEPENDS "${known_answers}")
add_library(falcon_fpga SHARED ${sources} ${generated_headers})
add_library(falcon_fpga::falcon_fpga ALIAS falcon_fpga)
set_target_properties(falcon_fpga PROPERTIES C_STANDARD 11 CXX_STANDARD 14
  C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
target_include_directories(falcon_fpga
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE src freestanding ${generated} ${root}/hls ${root}/open_hls/include
    ${root}/rtl_wrappers/sim)
target_compile_definitions(falcon_fpga PRIVATE _GNU_SOURCE)
# AArch64 compilers fuse multiply and add by default, which changes one signature in 10,000.
target_compile_options(falcon_fpga PRIVATE -ffp-contract=off -fno-fast-math -fno-plt -Wno-unknown-pragmas)
# The loops that hardware unrolls, above all Keccak's, run three times as fast unrolled here too.
target_compile_options(falcon_fpga PRIVATE
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=max-completely-peel-times=32>"
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=max-completely-peeled-insns=2000>"
  "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:SHELL:-mllvm -unroll-threshold=2000>")
target_link_libraries(falcon_fpga PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# nodelete: the model's streams keep memory until the process ends, and each dlclose() would lose it.
target_link_options(falcon_fpga PRIVATE
  "LINKER:--version-script=${PROJECT_SOURCE_DIR}/exports.map" LINKER:--no-undefined LINKER:-z,nodelete)

if(FALCON_FPGA_XRT)
  # Debian's xrt.pc names folders that do not exist.
  find_path(XRT_INCLUDE_DIR experimental/xrt_ip.h HINTS $ENV{XILINX_XRT}/include PATH_SUFFIXES xrt
    REQUIRED)
  find_library(XRT_LIBRARY xrt_coreutil HINTS $ENV{XILINX_XRT}/lib REQUIRED)
  add_library(xrt_backend OBJECT src/transports/xrt.cpp)
  set_target_properties(xrt_backend PROPERTIES CXX_STANDARD 17 POSITION_INDEPENDENT_CODE ON)
  target_include_directories(xrt_backend PRIVATE src include)
  target_include_directories(xrt_backend SYSTEM PRIVATE ${XRT_INCLUDE_DIR})
  target_compile_definitions(falcon_fpga PRIVATE FALCON_FPGA_WITH_XRT)
  target_link_libraries(falcon_fpga PRIVATE xrt_backend ${XRT_LIBRARY} uuid)
endif()

# It rises, with the name in exports.map, whenever programs must be compiled again.
set(soversion 2)
file(RELATIVE_PATH PREFIX_FROM_PKGCONFIG ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
  ${CMAKE_INSTALL_PREFIX})
add_subdirectory(keyfiles)

if(SKBUILD)
  add_subdirectory(python/native)
  return()
endif()

set_target_properties(falcon_fpga PROPERTIES SOVERSION ${soversion})

# For the Rust crate. One object, in which only the public names are global, so that the others
# cannot clash with a program's own.
function(add_closed_archive name library)
  add_custom_command(OUTPUT ${name}.o DEPENDS ${library}
    COMMAND ${CMAKE_LINKER} -r --force-group-allocation $<TARGET_OBJECTS:${library}> -o ${name}.o
    COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=falcon_fpga_* ${name}.o
    COMMAND_EXPAND_LISTS VERBATIM)
  add_library(${name} STATIC EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/${name}.o)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
endfunction()
add_closed_archive(falcon_fpga_static falcon_fpga)
if(TARGET keyfiles)
  add_closed_archive(falcon_fpga_keys_static keyfiles)
  add_dependencies(falcon_fpga_keys_static falcon_fpga_static)
endif()

add_executable(falcon-fpga-check-rsp tools/check_rsp.c tools/rsp_file.c)
target_link_libraries(falcon-fpga-check-rsp PRIVATE falcon_fpga)
file(RELATIVE_PATH library_from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(falcon-fpga-check-rsp PROPERTIES
  INSTALL_RPATH "$ORIGIN/${library_from_program}")

if(TARGET keyfiles)
  add_subdirectory(openssl)
  add_subdirectory(server)
endif()

configure_file(falcon-fpga.pc.in falcon-fpga.pc @ONLY)
write_basic_package_version_file(falcon_fpga-config-version.cmake COMPATIBILITY SameMajorVersion)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/falcon_fpga)
install(TARGETS falcon_fpga EXPORT falcon_fpga-config)
install(TARGETS falcon-fpga-check-rsp)
install(FILES include/falcon_fpga.h include/falcon_fpga.hpp TYPE INCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/falcon-fpga.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(EXPORT falcon_fpga-config NAMESPACE falcon_fpga:: DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/falcon_fpga-config-version.cmake DESTINATION ${package_folder})
