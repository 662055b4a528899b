cmake_minimum_required(VERSION 3.13)
project(examples C)
enable_testing()
find_package(warpfit REQUIRED)

# An offload program is built as ever.  Only its tests run under warpfit.
set(OFFLOAD -fopenacc -foffload=nvptx-none -foffload-options=-Wa,--no-verify)
add_executable(relax relax.c)
target_compile_options(relax PRIVATE -O2 -g ${OFFLOAD})
target_link_options(relax PRIVATE ${OFFLOAD})
warpfit_add_test(NAME relax COMMAND relax 8
  REPORT_OPTIONS --fail-on serial,repeated_copy)

# A runtime of your own links the library.
find_library(DRIVER NAMES cuda libcuda.so.1)
if(DRIVER)
  add_executable(runtime runtime.c)
  target_link_libraries(runtime warpfit::warpfit ${DRIVER})
endif()
