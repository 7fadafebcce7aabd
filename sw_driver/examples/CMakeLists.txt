cmake_minimum_required(VERSION 3.22)
project(sign_and_verify C)

find_package(falcon_fpga 1 REQUIRED)
add_executable(sign_and_verify sign_and_verify.c)
target_link_libraries(sign_and_verify PRIVATE falcon_fpga::falcon_fpga)
