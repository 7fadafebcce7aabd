# falcon-fpga-server with its systemd units and udev rules. By default they are built if libuv is there.
set(FALCON_FPGA_LIBUV "" CACHE PATH
  "A prefix with libuv, which is then installed with the server. Empty: use the system's.")
find_path(LIBUV_INCLUDE_DIR uv.h HINTS ${FALCON_FPGA_LIBUV} PATH_SUFFIXES include)
find_library(LIBUV_LIBRARY uv HINTS ${FALCON_FPGA_LIBUV} PATH_SUFFIXES lib)
if(NOT LIBUV_INCLUDE_DIR OR NOT LIBUV_LIBRARY)
  set(cause "falcon-fpga-server needs libuv: install libuv1-dev, or set FALCON_FPGA_LIBUV")
  if(FALCON_FPGA_SERVER)
    message(FATAL_ERROR ${cause})
  endif()
  message(NOTICE "Leaving out the server. ${cause}")
  return()
endif()
option(FALCON_FPGA_SERVER "Build falcon-fpga-server" ON)
if(NOT FALCON_FPGA_SERVER)
  return()
endif()

# Through a copy, or a libcrypto beside it would come into the search path too.
set(libuv ${CMAKE_CURRENT_BINARY_DIR}/libuv.so.1)
configure_file(${LIBUV_LIBRARY} ${libuv} COPYONLY)

find_package(OpenSSL 3.0 REQUIRED COMPONENTS Crypto)
file(GLOB server_sources CONFIGURE_DEPENDS *.cpp)
add_executable(falcon-fpga-server ${server_sources})
set_target_properties(falcon-fpga-server PROPERTIES CXX_STANDARD 17 UNITY_BUILD ON
  UNITY_BUILD_BATCH_SIZE 0
  INSTALL_RPATH "$ORIGIN/${library_from_program};$ORIGIN/${library_from_program}/falcon-fpga")
target_include_directories(falcon-fpga-server PRIVATE ../src)
target_include_directories(falcon-fpga-server SYSTEM PRIVATE ${LIBUV_INCLUDE_DIR})
target_compile_options(falcon-fpga-server PRIVATE -fstack-protector-strong)
target_link_libraries(falcon-fpga-server PRIVATE falcon_fpga falcon_fpga_keys OpenSSL::Crypto
  ${libuv} Threads::Threads)
install(TARGETS falcon-fpga-server)

install(FILES falcon-fpga-server.service falcon-fpga-server.socket DESTINATION lib/systemd/system)
install(FILES 60-falcon-fpga.rules DESTINATION lib/udev/rules.d)

# In a folder of its own, where it replaces no other program's. Its header carries its licence.
if(FALCON_FPGA_LIBUV)
  install(FILES ${libuv} DESTINATION ${CMAKE_INSTALL_LIBDIR}/falcon-fpga)
  install(FILES ${LIBUV_INCLUDE_DIR}/uv.h DESTINATION ${CMAKE_INSTALL_LIBDIR}/falcon-fpga)
endif()
