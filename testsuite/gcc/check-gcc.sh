#!/usr/bin/env bash
# Run libgomp's own offload tests on the simulator, with GCC's plugin and with
# ours, and hold the results to the two lists in this folder.
#
# Usage: check-gcc.sh BUILD-DIR STEP [NAME=VALUE]...
# One test in STEP is run, and all that have an expected difference.  Each
# NAME=VALUE is put in the environment of the programs.
#
#   OFFLOAD_CC, OFFLOAD_CXX, OFFLOAD_FC
#                  the compilers
#   OFFLOAD_ROOT   a Debian root whose newest GCC is tested instead
#   GCC_SOURCE     GCC's source tree, which is otherwise fetched
#   GCC_TESTS_DIR  where the source and the compiled programs are kept, so that
#                  a later run only runs them; build trees may share it
#   TESTS          a regular expression that picks tests by name
#   RUNS           some of "gcc warpfit off races data late"; the first three by
#                  default
#   GPU            the GPU to simulate
#   JOBS           how many tests run at once
#   TIME_LIMIT     the seconds of CPU time that a program may take
set -euo pipefail
export LC_ALL=C

usage='usage: check-gcc.sh BUILD-DIR STEP [NAME=VALUE]...'
here=$(dirname "$(realpath "$0")")
build=$(realpath "${1:?$usage}")
step=${2:?$usage}
program_settings=("${@:3}")
jobs=${JOBS:-$(nproc)}

# Open sizes grow with the GPU, and so does the time to run them.  This one has
# 8 SMs.
gpu=${GPU:-gtx-1630}
read -ra runs <<< "${RUNS:-gcc warpfit off}"
differences=$here/expected-differences.tsv
failures=$here/expected-failures.tsv
plugin_dir=$build/lib/warpfit
simulator=$plugin_dir/simulator/libcuda.so.1

# Any message fails a test, and Debian's linker warns of GCC's offload tables
# in a PIE.  The assembler's check would need a ptxas as old as GCC's target.
offload_flags='-g1 -foffload=nvptx-none -fno-pie -no-pie'
offload_flags+=' -foffload-options=-Wa,--no-verify'
library_path=
apt_options=()

fail() {
  echo "check-gcc: $*" >&2
  exit 2
}

if [[ -n ${OFFLOAD_ROOT-} ]]; then
  other=$build/check-gcc/other-gcc
  root_flags=$("$here/../lib/other-gcc.sh" "$OFFLOAD_ROOT" "$other") || exit 2
  offload_flags+=" $root_flags"
  OFFLOAD_CC=$other/gcc OFFLOAD_CXX=$other/g++ OFFLOAD_FC=$other/gfortran
  library_path=$other/plugin
  apt_options=(-o "Dir=$OFFLOAD_ROOT")
fi
for compiler in "${OFFLOAD_CC-}" "${OFFLOAD_CXX-}" "${OFFLOAD_FC-}"; do
  [[ -n $compiler ]] || fail "GCC's C, C++ and Fortran compilers are all needed"
done
command -v runtest > /dev/null || fail "DejaGnu's runtest is not on PATH"
[[ $jobs =~ ^[1-9][0-9]*$ ]] || fail "JOBS must be a positive number"
for run in "${runs[@]}"; do
  [[ $run =~ ^(gcc|warpfit|off|races|data|late)$ ]] || fail "RUNS has no run named $run"
done

# With NVIDIA's header, the tests that call the driver themselves run too.
cuda_flags=
if [[ -f ${CUDA_HOME-}/include/cuda.h ]]; then
  cuda_flags="-idirafter $(realpath "$CUDA_HOME/include")"
  export LIBRARY_PATH=$build/tools/simulator/.libs
fi

version=$($OFFLOAD_CC -dumpfullversion)
work=$build/check-gcc/$version
kept=$(realpath -m "${GCC_TESTS_DIR:-$build/check-gcc}/$version")
tests=$kept/source/libgomp/testsuite
mkdir -p "$work" "$kept"

# Put the parts of GCC's source that the tests need in $kept/source.
fetch_source() {
  local parts=(libgomp include gcc/testsuite/lib
    gcc/testsuite/{c-c++-common,g++.dg,gfortran.dg}/goacc)
  local package=gcc-${version%%.*}-source stage=$kept/stage

  rm -rf "$stage"
  mkdir -p "$stage/source"
  if [[ -n ${GCC_SOURCE-} ]]; then
    (cd "$GCC_SOURCE" && cp -R --parents "${parts[@]}" "$stage/source") ||
      fail "$GCC_SOURCE is not a source tree of GCC"
  else
    (cd "$stage" && apt-get "${apt_options[@]}" download "$package" &&
      dpkg-deb -x ./*.deb .) ||
      fail "cannot fetch $package; set GCC_SOURCE to a source tree of GCC"
    tar -x -C "$stage/source" --strip-components=1 --wildcards \
      --no-wildcards-match-slash -f "$stage"/usr/src/gcc-*/gcc-*.tar.xz \
      "${parts[@]/#/*/}"
  fi
  mv "$stage/source" "$kept/source"
  rm -rf "$stage"
}

# Write the site.exp of shard $2 of the run $1.
settings() {
  local path=$plugin_dir${library_path:+:$library_path} ours=1 words=

  case $1 in
    gcc) path=$library_path ours=0 ;;
    off) words=WARPFIT_POLICY=off ;;
    races | data) words=WARPFIT_SIM_CHECK=$1 ;;
    late) words=WARPFIT_SIM_REJOIN=late ;;
  esac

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
set cuda_flags {$cuda_flags}
set program_cache {$kept/programs-$(cksum <<< "$offload_flags $cuda_flags" |
    cut -d ' ' -f 1)}
set our_plugin {$plugin_dir/libgomp-plugin-nvptx.so.1}
set wants_our_plugin $ours
set run_settings {
  {LD_PRELOAD=$simulator} {LD_LIBRARY_PATH=$path} PATH=/nonexistent
  WARPFIT_SIM_QUIET=1 GFORTRAN_UNBUFFERED_PRECONNECTED=y {WARPFIT_SIM_DEVICE=$gpu}
  $words ${program_settings[*]}
}
set time_limit ${TIME_LIMIT:-300}
set wanted_names {${TESTS-}}
set sample_step $step
set always_tested {$(grep -v '^#' "$differences" | cut -f 1)}
set shards $jobs
set shard $2
set driver_script {$here/libgomp-offload.exp}
EOF
}

# Make the run $1, and leave $work/$1.sum, .log and .programs.
run() {
  local shard

  echo "check-gcc: run \"$1\""
  rm -rf "${work:?}/$1"
  for ((shard = 0; shard < jobs; shard++)); do
    mkdir -p "$work/$1/$shard"
    settings "$1" $shard > "$work/$1/$shard/site.exp"
    touch "$work/$1/$shard/programs"

    # runtest fails if any test does, and some are expected to.
    (cd "$work/$1/$shard" &&
      runtest --tool libgomp --srcdir "$tests" libgomp-offload.exp \
        > messages 2>&1) &
  done
  wait

  cat "$work/$1"/*/libgomp.log > "$work/$1.log"
  sort "$work/$1"/*/programs > "$work/$1.programs"
  if grep -h -A 3 '^ERROR: tcl error' "$work/$1"/*/libgomp.sum >&2; then
    fail "the tests could not be run; see $work/$1.log"
  fi
  grep -hE '^(X?PASS|X?FAIL|UNRESOLVED|UNSUPPORTED|UNTESTED|ERROR): ' \
    "$work/$1"/*/libgomp.sum | sort -k 2 > "$work/$1.sum" ||
    fail "no test ran; see $work/$1/0/messages"
  rm -rf "${work:?}/$1"
}

[[ -d $kept/source ]] || fetch_source
mkdir -p "$tests/libgomp.warpfit"
# shellcheck disable=SC2016
[[ -f $tests/libgomp.warpfit/libgomp-offload.exp ]] ||
  echo 'source $driver_script' > "$tests/libgomp.warpfit/libgomp-offload.exp"
unset "${!WARPFIT_@}" "${!GOMP_@}" "${!OMP_@}" "${!ACC_@}"

# A test may set these for itself.
export OMP_NUM_THREADS=4 OMP_WAIT_POLICY=passive

for run in "${runs[@]}"; do
  run "$run"
done

printf '\nGCC %s, on a simulated %s; the .sum and .log files are in %s\n' \
  "$version" "$gpu" "$work"
cd "$work"
for run in "${runs[@]}"; do
  [[ $run != data ]] ||
    printf 'Under --check data: %d warnings of lost stores, %d of old data and %d of copies back\n' \
      "$(grep -c 'warning: .* are lost: ' data.log)" \
      "$(grep -c 'warning: .* is out of date: ' data.log)" \
      "$(grep -c 'warning: .* is copied back ' data.log)"
done
awk -v major="${version%%.*}" -v runs="${runs[*]}" -v failures="$failures" \
  -v differences="$differences" -f "$here/judge.awk"
