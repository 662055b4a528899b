#!/bin/sh
# Tune real programs on the simulator, with scripted times, and score the
# launches in its trace against the script's own curve.
#
# Usage: scripted.sh SEEDS OPENACC-LOOPS OPENMP-LOOPS [NAME=VALUE...]
# The programs are built from loops.c.  The settings put them on the simulator
# with warpfit's plugin.
set -eu

seeds=$1 openacc=$2 openmp=$3
shift 3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Each line is a loop, and the gangs and workers that a curve makes best.  All
# are candidates on an A100 at 32 registers: the fewest, the most or others
# between, the heuristic's own, and none, for a flat curve.
curves='plain 432 1
plain 3456 1
plain 1728 1
plain 6912 1
plain 0 0
nested 3456 1
nested 13824 32
nested 6912 2
nested 13824 8
nested 0 0
teams 54 8
teams 864 8
teams 216 8
teams 432 8
teams 0 0'

# Print for the trace of one run: whether every launch after the 50th was
# within 3% of the best, whether the last was, whether that was slower than
# the first, the launches that were timed, and the time lost to slower sizes.
score_run() {
  awk -v gangs="$1" -v workers="$2" -v slope="$3" '
    function penalty(size, best,  away) {
      if (!best) return 1
      away = log(size / best) / log(2)
      return 1 + slope * (away < 0 ? -away : away)
    }
    /^cuEventRecord / { records++ }
    /^cuLaunchKernel / {
      for (i = 1; i <= NF; i++)
        if (split($i, part, /[=,]/) == 4)
          size[part[1]] = part[part[1] == "grid" ? 2 : 3]
      cost = penalty(size["grid"], gangs) * penalty(size["block"], workers)
      if (++launches == 1) first = cost
      if (launches > 50 && cost > 1.03) late = 1
      if (cost > first) lost += cost / first - 1
    }
    END {
      if (!records) exit 1
      print !late, (cost <= 1.03), (cost > first), records / 2, lost + 0
    }' "$work/trace"
}

# Score each curve and seed under the script $1, in runs of $2 launches.
score_runs() {
  script=$1 launches=$2
  shift 2
  while read -r loop gangs workers; do
    program=$openacc
    [ "$loop" != teams ] || program=$openmp
    for seed in $(seq "$seeds"); do
      slope=0.$(printf %02d $((5 + seed * 7 % 26)))
      : > "$work/trace"
      env "$@" WARPFIT_SIM_DEVICE=a100-sxm4-40gb WARPFIT_SIM_REGISTERS=32 \
        WARPFIT_SIM_EXECUTE=host WARPFIT_SIM_TRACE="$work/trace" WARPFIT_TUNE=1 \
        WARPFIT_PROFILE="$work/profile" \
        WARPFIT_SIM_TIMES="gangs:$gangs,workers:$workers,slope:$slope,first:20,seed:$seed,$script" \
        "$program" "$loop" "$launches"
      rm "$work/profile"
      score_run "$gangs" "$workers" "$slope"
    done
  done << END
$curves
END
}

format='%-24s %6s %8s %8s %6s %6s %6s %6s\n'
# shellcheck disable=SC2059
printf "$format" 'On the simulator' Runs 'By 50' 'At end' Slower Timed Cost Worst

while IFS='|' read -r label launches script; do
  score_runs "$script" "$launches" "$@" > "$work/scores"
  awk -v label="$label" -v format="$format" '
    { early += $1; good += $2; slower += $3; timed += $4; lost += $5 }
    $5 > worst { worst = $5 }
    END {
      printf format, label, NR, sprintf("%.1f%%", 100 * early / NR),
        sprintf("%.1f%%", 100 * good / NR), slower, sprintf("%.0f", timed / NR),
        sprintf("%.1f", lost / NR), sprintf("%.1f", worst)
    }' "$work/scores"
done << END
no noise|60|noise:0
5% noise|300|noise:0.05
5% noise and outliers|300|noise:0.05,outliers:0.03,outlier:10
shrinking work|300|noise:0.05,ms:10,shrink:0.98
multigrid|1300|noise:0.05,work:64/16/4/1/4/16/64
erratic work|400|noise:0.7
END
