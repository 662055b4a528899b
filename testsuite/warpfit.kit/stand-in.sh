#!/bin/sh
# Stands in for every program of the GPU kit, so that runner.exp knows what the
# runner should conclude.  It plays an H100 that copies 1000 GB/s.  TROUBLE is a
# list of NAME:KIND, for programs that should go wrong under warpfit's plugin.

name=${0##*/}
case $LD_LIBRARY_PATH in
  */lib/warpfit:*) ours=true ;;
  *) ours=false ;;
esac
layer=$ours wrong=0 reason=null

if [ "$name" = truth ] || $ours; then
  case " $TROUBLE " in
    *" $name:hang "*) exec /bin/sleep 60 ;;
    *" $name:crash "*) printf 'bad \033[2J\377 news\n' >&2 && kill -ABRT $$ ;;
    *" $name:absent "*) echo 'no NVIDIA driver' >&2 && exit 77 ;;
    *" $name:wrong "*) wrong=1 ;;
    *" $name:passes "*) [ "${WARPFIT_REWRITE-}" = 0 ] || wrong=1 ;;
    *" $name:unlinked "*) reason='"not_linked"' ;;
    *" $name:bypass "*) layer=false ;;
  esac
fi

# Kill the runner when it starts the first program for the second time.
if [ -n "${KILL_AT_SECOND-}" ] && [ "$name:$ours" = triad-omp:true ]; then
  [ ! -e "$KILL_AT_SECOND" ] || kill -KILL $PPID
  : > "$KILL_AT_SECOND"
fi

case $0:$1 in
  */truth:gpu)
    printf '{"name": "Stand-in", "simulated": %s, "driver": 13000, ' \
      "${SIMULATED:-false}"
    printf '"sm_count": 132, "memory": 85899345920, "copy_bandwidth": 1e12, '
    printf '"free_memory": 1073741824, "major": 9, "minor": 0, '
    printf '"warps_per_sm": 64, "blocks_per_sm": 32, "regs_per_sm": 65536, '
    echo '"smem_per_sm": 233472}'
    exit 0
    ;;
  */truth:timings)
    printf '{"what": "cuMemFree", "bytes": 256, "seconds": 3e-4, '
    echo '"lower_quartile": 2e-4, "upper_quartile": 4e-4}'
    exit 0
    ;;
  */truth:*)
    [ "$1" = "${REFUTE-}" ] && verdict=refuted || verdict=confirmed
    echo "{\"claim\": \"$1\", \"verdict\": \"$verdict\", \"evidence\": \"\"}"
    exit 0
    ;;
  */cases/*)
    if $ours && [ "$name" = gangs ]; then echo 'warpfit: cut' >&2; fi
    $ours
    exit
    ;;
esac

# A step takes 100 microseconds under warpfit and 400 under GCC's plugin.  But
# dot-acc takes only 95 under GCC's, and triad-acc 80 with 16 waves of gangs.
# It takes 125 with a pass off, and 250 with all.  A twin takes TWIN, or 95, and
# 2 less if it goes first.  The simulator rounds nbody differently.
gangs=8448 workers=1 time=100
case ${WARPFIT_PIN-} in
  ?*)
    sizes=${WARPFIT_PIN#*=}
    gangs=${sizes%:*} workers=${sizes#*:}
    ;;
esac
case $name:$ours:$gangs in
  dot-acc:false:*) time=95 ;;
  *:false:*) time=400 ;;
  triad-acc:true:67584) time=80 ;;
esac
[ -z "${WARPFIT_NO_REWRITE-}" ] || time=125
[ "${WARPFIT_REWRITE-}" != 0 ] || time=250
twin=0
[ -z "${KIT_TWINS-}" ] || twin=$((${TWIN:-95} - 2 * KIT_TWIN_FIRST))
case $name:$LD_LIBRARY_PATH in
  nbody:*/simulator:*) digest=2 ;;
  *) digest=1 ;;
esac

shift 2
for bytes; do
  printf '{"bytes": %s, "traffic": 5e7, "seconds": %se-6, ' "$bytes" $time
  printf '"iterations": 0, "digest": %s, "twin_seconds": %se-6, ' $digest $twin
  echo "\"checked\": 1, \"wrong\": $wrong, \"layer\": $layer}"
done
[ -n "${WARPFIT_REPORT_FILE-}" ] || exit 0

# A link takes 900 ms, or 30 if the cache has the program.
[ -e "$CUDA_CACHE_PATH/$name" ] && link=0.03 || link=0.9
: > "$CUDA_CACHE_PATH/$name"
case $name in
  dot-acc) passes='{"name": "sums"}, {"name": "pack"}' ;;
  *) passes="{\"name\": \"sums\", \"reason\": $reason}" ;;
esac
{
  printf '{"link_seconds": %s, "startup_seconds": 0.2, "kernels": [{' "$link"
  printf '"registers": 32, "static_shared": 0, "gangs": %s, ' "$gangs"
  printf '"workers": %s, "vector_length": 32, "passes": [' "${workers:-1}"
  echo '{"name": "spmd", "reason": "nothing_to_do"}, {"name": "prune"},'
  echo "$passes]}]}"
} > "$WARPFIT_REPORT_FILE"
