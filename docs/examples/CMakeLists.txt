cmake_minimum_required(VERSION 3.13)
project(examples C)
enable_testing()

# An offload program is built as ever.  Only its tests run under warpfit.
find_program(WARPFIT warpfit)
set(WARPFIT_OPTIONS "" CACHE STRING "More options for warpfit run")
set(OFFLOAD -fopenacc -foffload=nvptx-none -foffload-options=-Wa,--no-verify)
add_executable(relax relax.c)
target_compile_options(relax PRIVATE -O2 ${OFFLOAD})
target_link_options(relax PRIVATE ${OFFLOAD})
add_test(NAME relax
  COMMAND ${WARPFIT} run --report ${WARPFIT_OPTIONS} -- $<TARGET_FILE:relax>)

# A runtime of your own links the library.
find_package(PkgConfig REQUIRED)
pkg_check_modules(warpfit REQUIRED IMPORTED_TARGET warpfit)
find_library(DRIVER NAMES cuda libcuda.so.1)
if(DRIVER)
  add_executable(runtime runtime.c)
  target_link_libraries(runtime PkgConfig::warpfit ${DRIVER})
endif()
