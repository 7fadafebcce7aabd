# The key-file library. Only it and what is built on it need libcrypto.
find_package(OpenSSL 3.0 COMPONENTS Crypto)
if(NOT OpenSSL_FOUND)
  set(cause "Key files need the headers of OpenSSL 3.0 or later. On Debian or Ubuntu, install libssl-dev.")
  if(SKBUILD OR FALCON_FPGA_KEYS OR FALCON_FPGA_OPENSSL OR FALCON_FPGA_SERVER)
    message(FATAL_ERROR ${cause})
  endif()
  message(NOTICE "Leaving out the key-file library, the provider and the server. ${cause}")
  return()
endif()

# The provider and Python's module take what they need from this archive.
file(GLOB keyfile_sources CONFIGURE_DEPENDS *.c)
add_library(keyfiles STATIC ${keyfile_sources})
set_target_properties(keyfiles PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden
  POSITION_INDEPENDENT_CODE ON)
target_compile_definitions(keyfiles PRIVATE _GNU_SOURCE)
target_include_directories(keyfiles INTERFACE .)
target_link_libraries(keyfiles PUBLIC falcon_fpga OpenSSL::Crypto)
# Binding a function at its first call saves the vector registers, and any key in them, on the stack.
target_link_options(keyfiles INTERFACE LINKER:-z,now)
if(SKBUILD)
  return()
endif()

add_library(falcon_fpga_keys SHARED $<TARGET_OBJECTS:keyfiles>)
add_library(falcon_fpga::keys ALIAS falcon_fpga_keys)
set_target_properties(falcon_fpga_keys PROPERTIES SOVERSION ${soversion} EXPORT_NAME keys
  LINKER_LANGUAGE C INSTALL_RPATH $ORIGIN)
target_link_libraries(falcon_fpga_keys PUBLIC falcon_fpga PRIVATE keyfiles)
target_link_options(falcon_fpga_keys PRIVATE
  "LINKER:--version-script=${PROJECT_SOURCE_DIR}/exports.map" LINKER:--no-undefined)

configure_file(falcon-fpga-keys.pc.in falcon-fpga-keys.pc @ONLY)
install(TARGETS falcon_fpga_keys EXPORT falcon_fpga-config)
file(GLOB headers ../include/falcon_fpga_keys.*)
install(FILES ${headers} TYPE INCLUDE)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/falcon-fpga-keys.pc
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
