#!/bin/sh
# Fill gpu-kit/ from the build tree, which is the current folder.
#
# Usage: fill-kit.sh SOURCE-DIR OFFLOAD-CC
# SOURCE-DIR holds this script.  OFFLOAD-CC has built bench/kit/built/system,
# and the GCC in OFFLOAD_ROOT, if that is set, bench/kit/built/other.
set -eu
export LC_ALL=C

source=$1 compiler=$2
kit=gpu-kit
built=bench/kit/built
plugin='libgomp-plugin-nvptx.so.1'
most_kib=40960

# Usage: copy_libraries LOADER PATH LIBC-FOLDER FOLDER FILE...
# Copy the libraries that LOADER finds on PATH for each FILE into FOLDER.  The
# C library's files go apart, since they are used only on a machine whose own
# are too old.
copy_libraries() {
  loader=$1 path=$2 libc=$3 folder=$4
  shift 4
  for file; do
    "$loader" --library-path "$path" --list "$file"
  done | sed -n 's|.* => \(/.*\) (0x[0-9a-f]*)$|\1|p' | sort -u |
    while IFS= read -r library; do
      case ${library##*/} in
        ld-linux*) ;;
        libc.so.*)
          # NVIDIA's driver needs the others, and they must match.
          for name in c.so.6 dl.so.2 m.so.6 pthread.so.0 rt.so.1; do
            cp -f "${library%/*}/lib$name" "$libc/"
          done
          ;;
        libm.so.* | libmvec.so.* | libdl.so.* | librt.so.* | libpthread.so.*)
          cp -f "$library" "$libc/"
          ;;
        *) cp -f "$library" "$folder/" ;;
      esac
    done
  cp -f "$loader" "$libc/ld.so"
}

# Usage: add_build VERSION PROGRAMS LOADER LIBRARIES
# Add the programs in the folder PROGRAMS, with GCC's libraries from the folder
# LIBRARIES.  Set $build to the folder that they get.
add_build() {
  build=$kit/gcc-${1%%.*}
  if [ -e "$build" ]; then
    echo "$0: OFFLOAD_ROOT has the same version of GCC as $compiler" >&2
    exit 1
  elif [ ! -f "$4/$plugin" ]; then
    echo "$0: GCC's plugin is missing: $4/$plugin" >&2
    exit 1
  fi
  mkdir "$build" "$build/cases" "$build/programs" "$build/lib" "$build/libc"
  cp "$2"/cases/*/* "$build/cases/"
  cp "$2"/programs/*/* "$build/programs/"
  cp "$4/$plugin" "$build/lib/"
  copy_libraries "$3" "$4" "$build/libc" "$build/lib" "$build"/cases/* \
    "$build"/programs/* "$4/$plugin"
}

# Leave alone any results that a run has put there.
rm -rf "${kit:?}/bin" "${kit:?}/lib" $kit/gcc-*
mkdir -p $kit/bin $kit/lib/system $kit/lib/warpfit/simulator

cp -f "$source/run-kit" "$source/README" $kit/
chmod u+w $kit/run-kit $kit/README
chmod +x $kit/run-kit
for file in bin/runner bin/truth; do
  strip --strip-debug -o "$kit/$file" "bench/kit/$file"
done
for file in lib/warpfit/$plugin lib/warpfit/simulator/libcuda.so.1; do
  strip --strip-debug -o "$kit/$file" "$file"
done

if [ -f $built/twins.ptx ]; then
  cp $built/twins.ptx $kit/lib/
else
  echo "$0: CUDA_HOME has no nvcc, so the loops have no twins in CUDA C" >&2
fi

# GCC's plugin lies beside the libgomp that the programs were linked with.
system_loader=/lib64/ld-linux-x86-64.so.2
libgomp=$(realpath "$($compiler -print-file-name=libgomp.so)")
add_build "$($compiler -dumpversion)" $built/system $system_loader \
  "${libgomp%/*}"
copy_libraries $system_loader "${libgomp%/*}" "$build/libc" $kit/lib/system \
  $kit/bin/* $kit/lib/warpfit/$plugin $kit/lib/warpfit/simulator/*

if [ -n "${OFFLOAD_ROOT-}" ]; then
  libraries=$(dirname "$(readlink $built/other-gcc/plugin/$plugin)")
  add_build "$($built/other-gcc/gcc -dumpversion)" $built/other \
    "$libraries/${system_loader##*/}" "$libraries"
else
  echo "$0: set OFFLOAD_ROOT to carry a newer GCC's builds too" >&2
fi

size=$(du -skc $kit/bin $kit/lib $kit/gcc-* | sed -n '$s/\t.*//p')
if [ "$size" -gt $most_kib ]; then
  echo "$0: $kit has $size KiB, more than $most_kib" >&2
  exit 1
fi
echo "$kit is ready ($size KiB): copy it to the machine and run $kit/run-kit"
