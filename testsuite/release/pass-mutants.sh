#!/bin/sh
# Plant each fault of pass-mutants.tsv in a copy of the passes, and require that
# its test notices.  MUTANTS in the environment is a pattern that picks faults.

# shellcheck source=testsuite/release/common.sh
. "$(dirname "$0")/common.sh"

source=$work/pass-mutants
plugin=plugin/libgomp/libgomp-plugin-nvptx.la
export OFFLOAD_PROGRAMS="${OFFLOAD_PROGRAMS:-$work/offload-programs}"

prepare() {
  rm -rf "$source"
  mkdir -p "$source/build"
  $MAKE -C "$top_builddir" distdir distdir="$source/tree"
  chmod -R u+w "$source/tree"
  cd "$source/build"

  # The tests must notice without ptxas, which would take most of their time.
  ../tree/configure -q CC="$CC" CFLAGS=-O1 OFFLOAD_CC="$OFFLOAD_CC" CUDA_HOME=
  $MAKE
  $MAKE check RUNTESTFLAGS="$(grep -v '^#' "$table" | cut -f 2 | sed 's/=.*//' |
    sort -u)"
}

# Usage: is_noticed FILE TEST TEXT REPLACEMENT
is_noticed() {
  original=$top_srcdir/plugin/passes/$1
  mutant=$source/tree/plugin/passes/$1
  trap 'cp "$original" "$mutant"' EXIT

  text=$3 replacement=$4 awk '
    (at = index($0, ENVIRON["text"])) {
      $0 = substr($0, 1, at - 1) ENVIRON["replacement"] \
           substr($0, at + length(ENVIRON["text"]))
      found++
    }
    { print }
    END { exit found != 1 }' "$original" > "$mutant"
  cd "$source/build"
  $MAKE "$plugin"
  refute runtest --tool warpfit --srcdir ../tree/testsuite "$2"
  grep '^FAIL' warpfit.sum
}

table=$top_srcdir/testsuite/release/pass-mutants.tsv
check "the passes pass with no fault" prepare
all_passed || exit
while IFS=$(printf '\t') read -r file test fault text replacement; do
  # shellcheck disable=SC2254
  case $file:$fault in
    '#'*) ;;
    *:${MUTANTS:-*})
      check "is noticed: $fault" is_noticed "$file" "$test" "$text" \
        "$replacement" < /dev/null
      ;;
  esac
done < "$table"
all_passed
