# The OpenSSL provider. By default it is built if OpenSSL's headers are there.
find_package(OpenSSL 3.0 COMPONENTS Crypto)
option(FALCON_FPGA_OPENSSL "Build the OpenSSL provider" ${OpenSSL_FOUND})
if(NOT FALCON_FPGA_OPENSSL)
  return()
endif()
find_package(OpenSSL 3.0 REQUIRED COMPONENTS Crypto)

file(GLOB provider_sources CONFIGURE_DEPENDS *.c)
add_library(provider MODULE ${provider_sources})
set_target_properties(provider PROPERTIES PREFIX "" OUTPUT_NAME falcon_fpga C_STANDARD 11
  C_VISIBILITY_PRESET hidden INSTALL_RPATH "$ORIGIN/..")
target_link_libraries(provider PRIVATE falcon_fpga OpenSSL::Crypto Threads::Threads)
# Binding a function at its first call saves the vector registers, and any key in them, on the stack.
target_link_options(provider PRIVATE LINKER:--no-undefined LINKER:-z,now)
install(TARGETS provider DESTINATION ${CMAKE_INSTALL_LIBDIR}/ossl-modules)
