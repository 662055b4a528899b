#!/bin/sh
# Make the tarball, and install warpfit in each way that users and
# distributions do.  The argument is the tarball's name, less .tar.gz.

# shellcheck source=testsuite/release/common.sh
. "$(dirname "$0")/common.sh"

package=$1
tarball=$top_builddir/$package.tar.gz

# These builds are about installing, so they need not be optimised, and a few
# tests of each will do.
export CFLAGS=-O0
RUNTESTFLAGS=${RUNTESTFLAGS:-unit.exp library.exp}

# Outside the checkout, nothing can be found by way of it.
away=$(mktemp -d) || exit
trap 'rm -rf "$away"' EXIT
trap 'exit 1' HUP INT TERM
unset LD_LIBRARY_PATH LD_PRELOAD

distcheck() {
  rm -f "$tarball"
  $MAKE -C "$top_builddir" distcheck RUNTESTFLAGS="$RUNTESTFLAGS"
}

# Print each file that git knows and the tarball lacks, and fail if there is
# one.  Those whose names begin with a dot serve only the repository.
tarball_is_whole() {
  tar -tzf "$tarball" | sed 's|^[^/]*/||' > "$away/shipped"
  git -C "$top_srcdir" ls-files > "$away/tracked"
  grep -v '^\.' "$away/tracked" | refute grep -vxF -f "$away/shipped"
}

# Unpack the tarball afresh, and go into it.
unpack() {
  rm -rf "${away:?}/$package"
  tar -xzf "$tarball" -C "$away"
  cd "$away/$package" || return
}

# Put commands that fail before the real Autotools on PATH.
hide_autotools() {
  mkdir -p "$away/hidden"
  for path in $(echo "$PATH" | tr : ' '); do
    for tool in "$path"/aclocal* "$path"/auto[chmr]* "$path"/libtool* \
      "$path"/m4; do
      [ ! -x "$tool" ] || ln -sf /bin/false "$away/hidden/${tool##*/}"
    done
  done
  PATH=$away/hidden:$PATH
}

build_programs() {
  for api in openacc openmp; do
    $OFFLOAD_CC -O2 -f$api -foffload=nvptx-none \
      -foffload-options=-Wa,--no-verify -o "$away/$api" \
      "$top_srcdir/testsuite/warpfit.robustness/$api.c" || return
  done
}

# Run both programs with the command under the prefix $1.  The report shows
# that the layer made the launches.
main_job() {
  cd / || return
  for job in openacc:6 openmp:4; do
    "$1/bin/warpfit" run --simulate h100 --report -- "$away/${job%:*}" \
      > "$away/output" 2>&1 || { cat "$away/output"; return 1; }
    cat "$away/output"
    grep -q '^right answer$' "$away/output"
    grep -q "^warpfit: ${job#*:} launches .*H100.*simulated" "$away/output"
  done
}

# Usage: check_job NAME COMMAND...
check_job() {
  if [ -n "$offloads" ]; then
    check "$@"
  else
    echo "UNSUPPORTED: $1: no compiler offloads to nvptx"
  fi
}

# Move the prefix $1 to $2 for the length of a job.
moved_job() {
  mv "$1" "$2"
  # shellcheck disable=SC2064
  trap "mv '$2' '$1'" EXIT
  main_job "$2"
}

# A copy must not use the files of an installation that is still there, so
# those are emptied.
copied_job() {
  cp -a "$1" "$1-copy"
  find "$1/lib/warpfit" -type f -exec truncate -s 0 {} +
  main_job "$1-copy"
}

build_tarball() {
  unpack
  hide_autotools
  ./configure --prefix="$away/tarball"
  $MAKE
}

stage() {
  $MAKE -C "$away/$package" install DESTDIR="$away/stage"
  test -x "$away/stage$away/tarball/bin/warpfit"
  test ! -e "$away/tarball"
  cd "$away/stage" || return
  refute grep -rlF "$away/stage" .
}

# Index the staged libraries as a system would that has the libdir in its
# ld.so.conf.
shadows_nothing() {
  PATH=$PATH:/sbin:/usr/sbin
  cp -a "$away/stage" "$away/root"
  mkdir "$away/root/etc"
  echo "$away/tarball/lib" > "$away/root/etc/ld.so.conf"
  ldconfig -r "$away/root"
  ldconfig -p -C "$away/root/etc/ld.so.cache" > "$away/indexed"
  grep libwarpfit.so.0 "$away/indexed"
  refute grep -E 'libcuda|libgomp' "$away/indexed"
  find "$away/stage" -name 'libcuda*' -o -name 'libgomp*' |
    refute grep -v /lib/warpfit/
}

uninstall() {
  $MAKE -C "$away/$package" uninstall DESTDIR="$away/stage"
  find "$away/stage" ! -type d -o -name '*warpfit*' | refute grep .
}

# Install from the build tree $1, and delete the tree $2 that holds it.
install_and_delete() {
  $MAKE -C "$1" install > "$away/output" 2>&1
  refute grep ld.so.conf "$away/output"
  rm -rf "$2"
}

no_strays() {
  find "$1" -name '*.la' -o -name '*.a' -o -path '*/warpfit/*.so' \
    ! -name preload.so | refute grep .
}

no_run_path() {
  find "$1" -type f \( -name '*.so.*' -o -path '*/bin/*' \) \
    -exec objdump -p {} + > "$away/headers"
  grep -q NEEDED "$away/headers"
  refute grep -E 'RPATH|RUNPATH|TEXTREL' "$away/headers"
}

# Build and run a program against the library in the folder $1.
client_runs() {
  # shellcheck disable=SC2046
  $CC -o "$away/client" "$top_srcdir/testsuite/warpfit.install/client.c" \
    $(PKG_CONFIG_PATH=$1/pkgconfig pkg-config --cflags --libs warpfit)
  test "$(LD_LIBRARY_PATH=$1 "$away/client")" = "${package#*-} 3"
}

# Move the prefix $1, and have CMake find the library and the command there.
cmake_finds() {
  mv "$1" "$away/cmake prefix"
  # shellcheck disable=SC2064
  trap "mv '$away/cmake prefix' '$1'" EXIT
  mkdir "$away/project"
  cat > "$away/project/CMakeLists.txt" << EOF
cmake_minimum_required(VERSION 3.13)
project(client C)
enable_testing()
find_package(warpfit ${package#*-} EXACT REQUIRED)
add_executable(client "$top_srcdir/testsuite/warpfit.install/client.c")
target_link_libraries(client warpfit::warpfit)
add_test(NAME client COMMAND client)
add_test(NAME command COMMAND warpfit::command --version)
EOF
  cd "$away/project" || return
  cmake -DCMAKE_PREFIX_PATH="$away/cmake prefix" .
  MAKEFLAGS='' cmake --build .
  ctest --output-on-failure
}

install_clone() {
  git clone "file://$top_srcdir" "$away/clone"
  cd "$away/clone" || return
  autoreconf -fi
  mkdir build
  cd build || return
  ../configure --prefix="$away/git" --libdir="$away/git/lib/$multiarch"
  $MAKE
  install_and_delete "$away/clone/build" "$away/clone"
}

# The tools' headers are made to fail, and pkg-config to find nothing.
install_without_tools() {
  unpack
  mkdir -p "$away/absent/libiberty"
  for header in jansson libelf gelf lz4 zstd demangle libiberty/demangle; do
    echo '#error This library is absent.' > "$away/absent/$header.h"
  done
  PKG_CONFIG_LIBDIR=$away/absent ./configure --disable-tools \
    --prefix="$away/bare" CPPFLAGS="-I$away/absent"
  $MAKE
  run_suite .
  install_and_delete "$away/$package" "$away/$package"
  test ! -e "$away/bare/bin/warpfit"
  objdump -p "$away"/bare/lib/libwarpfit.so.0 "$away"/bare/lib/warpfit/*.so.1 |
    grep NEEDED | refute grep -vE ' (libc|libm|libdl|libpthread|ld-linux.*)\.so'
}

bare_job() {
  LD_LIBRARY_PATH=$away/bare/lib/warpfit WARPFIT_REPORT=1 \
    LD_PRELOAD=$away/tarball-copy/lib/warpfit/simulator/libcuda.so.1 \
    "$away/openacc" 2>&1 | grep '^warpfit: 6 launches'
}

install_with_clang() {
  unpack
  ./configure --prefix="$away/clang" CC=clang
  $MAKE CPPFLAGS=-Werror
  run_suite .
  install_and_delete "$away/$package" "$away/$package"
}

offloads=
if [ -n "$OFFLOAD_CC" ] && build_programs > /dev/null 2>&1; then
  offloads=yes
fi
multiarch=$($CC -dumpmachine)

check "make distcheck passes" distcheck
[ -f "$tarball" ] || exit 1

check "the tarball builds with no Autotools" build_tarball
check "DESTDIR takes every file, and is named in none" stage
check "ldconfig finds neither the plugin nor the simulator" shadows_nothing
check "make uninstall leaves nothing" uninstall
check "the tarball installs, with no advice to change ld.so.conf" \
  install_and_delete "$away/$package" "$away/$package"
check "no libtool archive or link for the linker lies about" \
  no_strays "$away/tarball"
check "nothing that is installed has a run path" no_run_path "$away/tarball"
check "pkg-config builds a program against the installation" \
  client_runs "$away/tarball/lib"
check_job "the main job runs with the source deleted" main_job "$away/tarball"
name="CMake finds it in a moved prefix"
if can "$name" cmake; then
  check "$name" cmake_finds "$away/tarball"
fi
check_job "it runs from a moved prefix" moved_job "$away/tarball" "$away/moved"
check_job "it runs from a prefix with a space in its name" \
  moved_job "$away/tarball" "$away/my tools"
check_job "a copied prefix uses the files beside it" copied_job "$away/tarball"

name="a clone installs, with a multiarch libdir"
if [ ! -e "$top_srcdir/.git" ]; then
  echo "UNSUPPORTED: $name: this is no git checkout"
elif can "$name" git; then
  check "the tarball has every file of the repository" tarball_is_whole
  check "$name" install_clone
  check_job "the main job runs with the clone deleted" main_job "$away/git"
  check_job "it runs from a moved multiarch prefix" \
    moved_job "$away/git" "$away/moved"
  check "pkg-config finds a multiarch library" \
    client_runs "$away/git/lib/$multiarch"
fi

check "--disable-tools builds, tests and installs with only libc" \
  install_without_tools
check_job "the plugin of that build launches kernels" bare_job

name="Clang builds it with no warning"
if can "$name" clang; then
  check "$name" install_with_clang
  check_job "the main job runs as Clang built it" main_job "$away/clang"
fi
all_passed
