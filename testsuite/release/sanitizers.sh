#!/bin/sh
# Run the suite under each set of sanitizers that an argument names.

# shellcheck source=testsuite/release/common.sh
. "$(dirname "$0")/common.sh"

# A report may come from a run whose status no test looks at, as when the run
# is meant to fail.
no_report_in() {
  refute grep -E -m 3 -A 12 '(ERROR|WARNING): \w+Sanitizer|: runtime error: ' "$1"
}

for set; do
  folder=$work/${set%%,*}
  flags="-fsanitize=$set -fno-sanitize-recover=all"
  check "warpfit builds with -fsanitize=$set" build_in "$folder" \
    CFLAGS="-O1 -g -fno-omit-frame-pointer $flags" LDFLAGS="$flags"
  [ "$verdict" = 0 ] || continue
  check "the suite passes with -fsanitize=$set" run_suite "$folder"
  check "no run of it draws a report from -fsanitize=$set" \
    no_report_in "$folder/warpfit.log"
  grep '^# of' "$folder/warpfit.sum"
done
all_passed
