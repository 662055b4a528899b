#!/usr/bin/env bash
# Show that the IR loses nothing of GCC's code.  Each distinct object of the
# device's libraries, and of the programs that check-gcc has compiled, is parsed
# and printed, and ptxas must make the same code of both texts.
#
# Usage: check-ptx.sh BUILD-DIR
#
#   CUDA_HOME      a toolkit with ptxas and nvdisasm
#   OFFLOAD_ROOT   a Debian root whose libraries are taken instead of ours
#   GCC_TESTS_DIR  as for check-gcc.sh
#   STEP           only one object in STEP is compiled; all are still printed
#   JOBS           how many are worked on at once
set -euo pipefail
export LC_ALL=C

build=$(realpath "${1:?usage: check-ptx.sh BUILD-DIR}")
work=$build/check-ptx
export reprint=$build/testsuite/warpfit.ir/reprint step=${STEP:-1}
export ptxas=${CUDA_HOME-}/bin/ptxas nvdisasm=${CUDA_HOME-}/bin/nvdisasm

fail() {
  echo "check-ptx: $*" >&2
  exit 2
}

[[ -x $ptxas && -x $nvdisasm ]] || fail "CUDA_HOME needs ptxas and nvdisasm"
[[ $step =~ ^[1-9][0-9]*$ ]] || fail "STEP must be a positive number"
rm -rf "$work"
mkdir -p "$work"

# The members of these archives are PTX.
count=0
while IFS= read -r -d '' archive; do
  folder=$work/$((++count))-$(basename "$archive" .a)
  mkdir "$folder"
  ar x --output="$folder" "$archive"
done < <(find "${OFFLOAD_ROOT-}"/usr/lib/gcc/*/*/accel/nvptx-none -name '*.a' \
  -print0 | sort -z)
((count)) || fail "no GCC here has libraries for nvptx"

# A program's own object comes first in its image.
mkdir "$work/tests"
while IFS= read -r -d '' program; do
  # The status also tells of kernels that cannot launch.
  "$build/bin/warpfit" plan "$program" --arch sm_90 --no-link --no-rewrite \
    --emit-ptx "$work/image" &> /dev/null || :
  if [[ -f $work/image/image1-000.ptx ]]; then
    mv "$work/image/image1-000.ptx" \
      "$work/tests/$((++count))-$(basename "$program").o"
  fi
done < <(find "${GCC_TESTS_DIR:-$build/check-gcc}" -name '*.program' -print0 \
  2> /dev/null | sort -z)

# With lines of source, a cubin would hold its PTX.  Without, the two are mostly
# the same to the byte, which saves the time that nvdisasm takes.
assemble() {
  grep -Eav '^[[:space:]]*\.(loc|file)[[:space:]]' "$1" > "$2.ptx" &&
    "$ptxas" -c -arch sm_90 -o "$2.cubin" "$2.ptx" 2> "$2.log"
}

# Print the verdict on the object $2, whose hash is $1.
judge() {
  if ! "$reprint" print < "$2" > "$2.printed" 2> "$2.log"; then
    echo "FAIL: $2: $(head -n 1 "$2.log")"
  elif ((16#${1:0:7} % step)); then
    echo "printed: $2"
  elif ! assemble "$2" "$2.a"; then
    echo "printed, but ptxas refuses GCC's own text: $2"
  elif assemble "$2.printed" "$2.b" && {
    cmp -s "$2".[ab].cubin ||
      cmp -s <("$nvdisasm" -c "$2.a.cubin" || echo a) \
        <("$nvdisasm" -c "$2.b.cubin" || echo b)
  }; then
    echo "the same code: $2"
  else
    echo "FAIL: $2: ptxas does not make the same code of the printed text"
  fi
}
export -f assemble judge

cd "$work"
find . -name '*.o' -size +0 -exec sha256sum {} + | sort | uniq -w 64 |
  xargs -n 2 -P "${JOBS:-$(nproc)}" bash -c 'judge "$@"' judge > verdicts
echo "$(find tests -name '*.o' | wc -l) programs; distinct objects in all:"
cut -d : -f 1 verdicts | sort | uniq -c
! grep '^FAIL' verdicts && grep -q '^the same code' verdicts
