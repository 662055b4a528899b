#!/usr/bin/env bash
# Run differential.exp on many seeds, from the top of the build tree.
#
#   SEEDS             FIRST-LAST, or one seed.
#   FORMS             A pattern for the names of the only forms to use.
#   JOBS              How many run at once.
#   OFFLOAD_PROGRAMS  Where the programs are kept, so that a rerun compiles none.
set -euo pipefail

work=$PWD/check-differential
jobs=${JOBS:-$(nproc)}
export SEEDS=${SEEDS:-1-2016} OFFLOAD_PROGRAMS=${OFFLOAD_PROGRAMS:-$work/programs}

rm -rf "$work"/job-*
pids=()
for ((job = 0; job < jobs; job++)); do
  mkdir -p "$work/job-$job"
  SHARE=$job/$jobs TEST_SCRATCH=$work/job-$job/tmp \
    runtest --tool warpfit --srcdir "$(realpath "$(dirname "$0")/..")" \
    --outdir "$work/job-$job" differential.exp > /dev/null 2>&1 &
  pids+=($!)
done

status=0
for pid in "${pids[@]}"; do
  wait "$pid" || status=1
done

grep -ahE '^(FAIL|ERROR|UNRESOLVED|UNSUPPORTED)' "$work"/job-*/warpfit.sum || true
awk '/^PASS: seed .* results/ { programs++ }
     / regions were judged$/ { judged += $1; made += $3 }
     END { printf "%d programs agree; %d of %d regions were judged\n",
                  programs, judged, made
           exit !programs }' "$work"/job-*/warpfit.log || status=1
exit $status
