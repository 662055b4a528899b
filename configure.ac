AC_PREREQ([2.69])
AC_INIT([warpfit], [0.3.0])
AC_CONFIG_SRCDIR([plugin/warpfit.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects dejagnu tar-ustar
                  -Wall -Wno-portability -Wno-override])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AC_PROG_LN_S
AM_PROG_AR
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([pthread_create], [pthread])

AC_ARG_ENABLE([tools],
  [AS_HELP_STRING([--disable-tools],
     [build only the library and the libgomp plugin, which need only libc])],
  [], [enable_tools=yes])
AM_CONDITIONAL([TOOLS], [test "$enable_tools" = yes])
AC_SUBST([ENABLE_TOOLS], [$enable_tools])

AS_IF([test "$enable_tools" = yes], [
  PKG_CHECK_MODULES([JANSSON], [jansson])
  PKG_CHECK_MODULES([READERS], [libelf liblz4 libzstd])
  AC_CHECK_HEADERS([libiberty/demangle.h demangle.h], [break])
  AC_CHECK_LIB([iberty], [cplus_demangle], [READERS_LIBS="$READERS_LIBS -liberty"],
    [AC_MSG_ERROR([libiberty is missing: install it, or use --disable-tools])])
])

# What follows serves the tests, the demo and the benchmarks alone.
AC_ARG_VAR([OFFLOAD_CC], [a GCC that offloads to nvptx, for tests and the demo])
AC_ARG_VAR([OFFLOAD_CXX], [its C++ compiler])
AC_ARG_VAR([OFFLOAD_FC], [its Fortran compiler])
AC_CHECK_PROGS([OFFLOAD_CC], [gcc-12 gcc])
AC_CHECK_PROGS([OFFLOAD_CXX], [g++-12 g++])
AC_CHECK_PROGS([OFFLOAD_FC], [gfortran-12 gfortran])

AC_ARG_VAR([CUDA_HOME],
  [a CUDA toolkit for tests to compare with, /usr/local/cuda by default])
: "${CUDA_HOME=/usr/local/cuda}"

AC_CONFIG_FILES([Makefile plugin/warpfit.pc])
AC_OUTPUT
