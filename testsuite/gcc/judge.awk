# Give the totals of check-gcc.sh's runs, and a verdict on each test in each.
#
# The variable "runs" names the runs, whose .sum and .programs files are in the
# working directory.  "failures" and "differences" name the two lists, and
# "major" is the version of GCC.

function read_lists(    row, i) {
  while ((getline < differences) > 0)
    if (!/^#/ && split($0, row, "\t") == 3) {
      under_ours[row[1]] = row[2]
      may_differ[row[1]] = row[3]
    }
  while ((getline < failures) > 0)
    if (!/^#/ && split($0, row, "\t") == 4 && row[2] ~ "(^|,)" major "(,|$)")
      for (i = 1; i <= run_count; i++)
        if ((row[3] != "race" || run_names[i] == "races") \
            && (row[3] != "data" || run_names[i] == "data"))
          may_fail[run_names[i], row[1]] = row[3] ": " row[4]
}

# A program has passed if its status and its output were both as expected.
function read_run(run,    file, row, program) {
  file = run ".sum"
  while ((getline < file) > 0) {
    if (!($2 in results))
      names[++name_count] = $2
    results[$2]
    result[run, $2] = result[run, $2] $0 "\n"
    if (!/ (execution|output pattern) test/)
      continue

    match($0, /-DLANGUAGE_[a-z]+/)
    program = run SUBSEP $2 SUBSEP substr($0, RSTART, RLENGTH)
    if (!(program in state))
      programs[run]++
    if (state[program] == "" && $1 ~ /^X?FAIL/) {
      state[program] = $1
      total[run, $1]++
    }
    if ($1 == "FAIL:")
      failed[run, $2] = 1
  }

  file = run ".programs"
  while ((getline < file) > 0) {
    split($0, row, "\t")
    launched[run, row[2]] += row[3]
    launches[run] += row[3]
    said[run, row[2]] = row[5]
  }
}

# The test NAME is listed as differing under our plugin.  Return how its result
# in RUN is not the one that is listed, or "".
function unlike_listed(run, name) {
  if (failed[run, name] && under_ours[name] == "passes")
    return "fails: " said[run, name]
  if (!launched[run, name])
    return "is listed as launching, and does not: " said[run, name]
  return ""
}

# Return what is wrong with the result of the test NAME in RUN, or "".
function complaint(run, name) {
  if (name in may_differ && run != "gcc" && run != "off")
    return unlike_listed(run, name)
  if (failed[run, name] && !((run, name) in may_fail))
    return "fails: " said[run, name]
  if (failed[run, name] && may_fail[run, name] ~ /^(race|data): /)
    return ""
  if (run == "gcc" || !("gcc" in programs))
    return ""
  if (result[run, name] != result["gcc", name])
    return "differs from GCC's plugin: " said[run, name]

  # A test that passes on the host has not tested the plugin.
  if (launched[run, name] < launched["gcc", name])
    return "launches only with GCC's plugin"
  return ""
}

BEGIN {
  run_count = split(runs, run_names, " ")
  read_lists()
  for (i = 1; i <= run_count; i++)
    read_run(run_names[i])

  for (i = 1; i <= run_count; i++)
    for (n = 1; n <= name_count; n++) {
      run = run_names[i]
      name = names[n]
      if (result[run, name] !~ / execution test/)
        continue
      why = complaint(run, name)
      if (why != "") {
        print "FAIL: " run ": " name " " why
        status = 1
      } else if (failed[run, name] && (run, name) in may_fail)
        print "XFAIL: " run ": " name ": " may_fail[run, name]
      else if (failed[run, name])
        print "XFAIL: " run ": " name ": " may_differ[name]
      else
        print "PASS: " run ": " name
    }

  format = "%-8s %9s %7s %7s %15s %9s\n"
  printf format, "run", "programs", "passed", "failed", "GCC expects to", \
    "launched"
  for (i = 1; i <= run_count; i++) {
    run = run_names[i]
    printf format, run, programs[run] + 0,
      programs[run] - total[run, "FAIL:"] - total[run, "XFAIL:"],
      total[run, "FAIL:"] + 0, total[run, "XFAIL:"] + 0, launches[run] + 0
  }
  exit status
}
