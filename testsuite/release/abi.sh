#!/bin/sh
# Compare libwarpfit with its stored description, or store a new one.
#
# Usage: abi.sh check|update
#
# The library is built here with fixed flags, so that the description does not
# depend on the user's.

# shellcheck source=testsuite/release/common.sh
. "$(dirname "$0")/common.sh"

stored=$top_srcdir/plugin/libwarpfit.abi
folder=$work/abi

# Build a copy of the module in $folder, with the sed script $1 applied to its
# header, and describe it in the file $2.
describe() {
  rm -rf "$folder"
  mkdir -p "$folder/public"
  cd "$folder" || return
  sed "$1" "$top_srcdir/plugin/warpfit.h" > public/warpfit.h
  for file in $MODULE_FILES; do
    mkdir -p "$(dirname "$file")"
    cp "$top_srcdir/$file" "$file"
  done

  # shellcheck disable=SC2046
  $CC -std=gnu11 -g -O0 -fPIC -fvisibility=hidden -shared -o libwarpfit.so.0 \
    -include "$top_builddir/config.h" -I"$top_builddir" -Ipublic -Icuda-shim \
    -Iplugin $(find cuda-shim plugin -name '*.c' | sort) \
    -Wl,-soname,"$(soname)" \
    -Wl,--version-script="$top_srcdir/plugin/libwarpfit.map"
  abidw --headers-dir public --drop-private-types --exported-interfaces-only \
    --drop-undefined-syms --no-corpus-path --no-comp-dir-path --no-show-locs \
    --no-elf-needed --no-architecture --type-id-style hash \
    --out-file "$2" libwarpfit.so.0
}

soname() {
  objdump -p "$top_builddir/plugin/.libs/libwarpfit.so" |
    awk '$1 == "SONAME" { print $2 }'
}

# An addition fails too, so that the stored description stays whole.
matches() {
  describe '' "$folder/built.abi"
  abidiff --harmless "$stored" "$folder/built.abi"
}

notices_change() {
  describe 's/uint32_t blocks_per_sm;/uint64_t blocks_per_sm;/' \
    "$folder/changed.abi"
  abidiff "$stored" "$folder/changed.abi" | grep 'type size changed'
}

can "libwarpfit's ABI is the stored one" abidw || exit 0
if [ "$1" = update ]; then
  check "libwarpfit's ABI is stored" describe '' "$stored"
elif [ "$(getconf LONG_BIT)" != 64 ]; then
  echo "UNSUPPORTED: libwarpfit's ABI is the stored one: that is for 64 bits"
else
  check "libwarpfit's ABI is the stored one" matches
  check "a wider member of a structure is noticed" notices_change
fi
check "the stored ABI names no folder of the machine that made it" \
  refute grep "='/" "$stored"
all_passed
