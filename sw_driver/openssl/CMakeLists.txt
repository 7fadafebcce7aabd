# The OpenSSL provider. By default it is built if OpenSSL's headers are there.
option(FALCON_FPGA_OPENSSL "Build the OpenSSL provider" ON)
if(NOT FALCON_FPGA_OPENSSL)
  return()
endif()

file(GLOB provider_sources CONFIGURE_DEPENDS *.c)
add_library(provider MODULE ${provider_sources})
set_target_properties(provider PROPERTIES PREFIX "" OUTPUT_NAME falcon_fpga C_STANDARD 11
  C_VISIBILITY_PRESET hidden INSTALL_RPATH "$ORIGIN/..")
target_link_libraries(provider PRIVATE keyfiles Threads::Threads)
target_link_options(provider PRIVATE LINKER:--no-undefined)
install(TARGETS provider DESTINATION ${CMAKE_INSTALL_LIBDIR}/ossl-modules)
