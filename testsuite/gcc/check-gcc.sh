#!/usr/bin/env bash
# Run libgomp's own offload tests on the simulator with GCC's plugin, with
# ours, and with ours under WARPFIT_POLICY=off, and compare the results.
#
# Usage: check-gcc.sh BUILD-DIR STEP
# One test in STEP is run, and all that have an expected difference.
#
# OFFLOAD_CC, OFFLOAD_CXX and OFFLOAD_FC name the compilers.  GCC_SOURCE names
# GCC's source tree, which is otherwise fetched.  JOBS tests run at once.
# Programs are kept in BUILD-DIR/check-gcc, so that a second run is quick.
set -euo pipefail
export LC_ALL=C

here=$(dirname "$(realpath "$0")")
build=$(realpath "${1:?usage: check-gcc.sh BUILD-DIR STEP}")
step=${2:?usage: check-gcc.sh BUILD-DIR STEP}
jobs=${JOBS:-$(nproc)}
expected=$here/expected-differences.tsv
plugin_dir=$build/lib/warpfit
simulator=$plugin_dir/simulator/libcuda.so.1

# Any message fails a test, and Debian's linker warns of GCC's offload tables
# in a PIE.  The assembler's check would need a ptxas as old as GCC's target.
offload_flags='-foffload=nvptx-none -fno-pie -no-pie'
offload_flags+=' -foffload-options=-Wa,--no-verify'

fail() {
  echo "check-gcc: $*" >&2
  exit 2
}

for compiler in "${OFFLOAD_CC-}" "${OFFLOAD_CXX-}" "${OFFLOAD_FC-}"; do
  [[ -n $compiler ]] || fail "GCC's C, C++ and Fortran compilers are all needed"
done
command -v runtest > /dev/null || fail "DejaGnu's runtest is not on PATH"
[[ $jobs =~ ^[1-9][0-9]*$ ]] || fail "JOBS must be a positive number"

version=$($OFFLOAD_CC -dumpfullversion)
work=$build/check-gcc/$version
mkdir -p "$work"

# Put the parts of GCC's source that the tests need in $work/source.
fetch_source() {
  local parts=(libgomp include gcc/testsuite/lib
    gcc/testsuite/{c-c++-common,g++.dg,gfortran.dg}/goacc)
  local package=gcc-${version%%.*}-source stage=$work/stage

  rm -rf "$stage"
  mkdir -p "$stage/source"
  if [[ -n ${GCC_SOURCE-} ]]; then
    (cd "$GCC_SOURCE" && cp -R --parents "${parts[@]}" "$stage/source") ||
      fail "$GCC_SOURCE is not a source tree of GCC"
  else
    (cd "$stage" && apt-get download "$package" && dpkg-deb -x ./*.deb .) ||
      fail "cannot fetch $package; set GCC_SOURCE to a source tree of GCC"
    tar -x -C "$stage/source" --strip-components=1 --wildcards \
      --no-wildcards-match-slash -f "$stage"/usr/src/gcc-*/gcc-*.tar.xz \
      "${parts[@]/#/*/}"
  fi
  mv "$stage/source" "$work/source"
  rm -rf "$stage"
}

# Write the site.exp of shard $2 of the run $1.
settings() {
  local path=$plugin_dir policy=warpfit ours=1 cuda=

  case $1 in
    gcc) path='' ours=0 ;;
    off) policy=off ;;
  esac

  # With NVIDIA's header, the tests that call the driver themselves run too.
  if [[ -f ${CUDA_HOME-}/include/cuda.h ]]; then
    cuda="-idirafter {$CUDA_HOME/include} {-L$build/tools/simulator/.libs}"
  fi

  cat << EOF
set tmpdir .
set offload_plugins nvptx
set offload_targets nvptx-none
set offload_target nvptx-none
set offload_additional_options {}
set offload_additional_lib_paths {}
set cuda_driver_include {}
set cuda_driver_lib {}
set hsa_runtime_lib {}
set GCC_UNDER_TEST {$OFFLOAD_CC}
array set compilers {c {$OFFLOAD_CC} c++ {$OFFLOAD_CXX} fortran {$OFFLOAD_FC}}
set offload_flags {$offload_flags}
set cuda_flags {$cuda}
set program_cache {$work/programs-$(cat "$here/libgomp-offload.exp" - \
    <<< "$offload_flags $cuda" | cksum | cut -d ' ' -f 1)}
set our_plugin {$plugin_dir/libgomp-plugin-nvptx.so.1}
set wants_our_plugin $ours
set run_settings {
  {LD_PRELOAD=$simulator} {LD_LIBRARY_PATH=$path} PATH=/nonexistent
  WARPFIT_POLICY=$policy WARPFIT_SIM_QUIET=1 OMP_NUM_THREADS=4
  OMP_WAIT_POLICY=passive
}
set sample_step $step
set always_tested {$(grep -v '^#' "$expected" | cut -f 1)}
set shards $jobs
set shard $2
EOF
}

# Run the tests in the way $1, and leave $work/$1.sum, .log and .launched.
run() {
  local shard

  echo "check-gcc: running the tests with $2"
  rm -rf "${work:?}/$1"
  for ((shard = 0; shard < jobs; shard++)); do
    mkdir -p "$work/$1/$shard"
    settings "$1" $shard > "$work/$1/$shard/site.exp"
    touch "$work/$1/$shard/launched"

    # runtest fails if any test does, and some must on a simulator.
    (cd "$work/$1/$shard" &&
      runtest --tool libgomp --srcdir "$tests" libgomp-offload.exp \
        > messages 2>&1) &
  done
  wait

  cat "$work/$1"/*/libgomp.log > "$work/$1.log"
  cat "$work/$1"/*/launched > "$work/$1.launched"
  if grep -h -A 3 '^ERROR: tcl error' "$work/$1"/*/libgomp.sum >&2; then
    fail "the tests could not be run; see $work/$1.log"
  fi
  grep -hE '^(X?PASS|X?FAIL|UNRESOLVED|UNSUPPORTED|UNTESTED|ERROR): ' \
    "$work/$1"/*/libgomp.sum | sort -k 2 > "$work/$1.sum" ||
    fail "no test ran; see $work/$1/0/messages"
  rm -rf "${work:?}/$1"
}

# Print a row of the totals for the run $1.
totals() {
  awk -v run="$1" -v launched="$(wc -l < "$work/$1.launched")" '
    / execution test/ { ran++; passed += /^X?PASS/ }
    { count[$1]++ }
    END {
      printf "%-8s %6d %6d %6d %12d %8d %7d %9d\n", run, count["PASS:"],
        count["FAIL:"], count["XFAIL:"], count["UNSUPPORTED:"], ran, passed,
        launched
    }' "$work/$1.sum"
}

# Print the tests whose results differ between GCC's plugin and the run $1.
differing() {
  comm -3 <(sort "$work/gcc.sum") <(sort "$work/$1.sum") |
    awk '{ print $2 }' | sort -u
}

[[ -d $work/source ]] || fetch_source
tests=$work/source/libgomp/testsuite
mkdir -p "$tests/libgomp.warpfit"
cp "$here/libgomp-offload.exp" "$tests/libgomp.warpfit/"
unset "${!WARPFIT_@}" "${!GOMP_@}" "${!OMP_@}" "${!ACC_@}"

run gcc "GCC's plugin"
run warpfit "warpfit's plugin"
run off "warpfit's plugin and WARPFIT_POLICY=off"

printf '\nGCC %s, on the simulator\n' "$version"
printf '%-8s %6s %6s %6s %12s %8s %7s %9s\n' plugin PASS FAIL XFAIL \
  UNSUPPORTED programs passed launched
totals gcc
totals warpfit
totals off
echo

status=0
for test in $(differing warpfit); do
  reason=$(awk -F '\t' -v test="$test" '$1 == test { print $2 }' "$expected")
  if [[ -n $reason ]]; then
    echo "expected difference: $test: $reason"
  else
    echo "UNEXPECTED DIFFERENCE: $test"
    status=1
  fi
done
for test in $(differing off); do
  echo "UNEXPECTED DIFFERENCE with WARPFIT_POLICY=off: $test"
  status=1
done

# A test that passes on the host has not tested the plugin.
while read -r _ test; do
  test=${test#"$tests/"}
  if ! cut -f 1 "$expected" | grep -qxF "$test"; then
    echo "UNEXPECTED: $test launches only with GCC's plugin"
    status=1
  fi
done < <(comm -23 <(sort "$work/gcc.launched") <(sort "$work/warpfit.launched"))

echo "check-gcc: $( ((status)) && echo failed || echo passed);" \
  "the .sum and .log files are in $work"
exit $status
