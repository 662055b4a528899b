/* What a finding says.  A test applies each cure as it is worded here.  */

#include "findings/findings.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "support/function-name.h"

/* The causes that have no figures, in OpenACC's words or in any, and where they
   differ in OpenMP's.  */

static const struct
{
  const char *text, *openmp;
} plain[] = {
  [WF_CAUSE_NO_EFFECT]
  = { .text = "it stores nothing, so its work is lost; each gang has its own "
              "copy of a scalar, so add 'reduction' for one that the loop sums "
              "or sets",
      .openmp = "it stores nothing, so its work is lost; the region has its "
                "own copy of a scalar, so add 'reduction' for one that the "
                "loop sums or sets" },
  [WF_CAUSE_NO_DISTRIBUTE]
  = { .text = "it has 'teams' but no 'distribute', so every team runs all of "
              "its loop; if the iterations are independent, write 'target "
              "teams distribute parallel for simd' on the loop, in place of "
              "its other directives and with no 'num_teams'" },
  [WF_CAUSE_ONE_THREAD]
  = { .text
      = "its loop is serial: one thread runs all of it; if the iterations are "
        "independent, write 'parallel loop gang worker vector' on each nest, "
        "in place of any 'kernels'; "
        "or, for a 'kernels' nest with no 'if' or plain loop in or around it, "
        "compile with --param=openacc-kernels=decompose (and "
        "-gno-statement-frontiers, beside -g) and put 'acc loop independent' "
        "on each of its loops" },
  [WF_CAUSE_ONE_GANG]
  = { .text = "its loop is serial but for the lanes of one warp; if the "
              "iterations are independent, write "
              "'parallel loop gang worker vector' in place of 'serial loop' or "
              "'loop vector', with no num_gangs(1)" },
  [WF_CAUSE_BARE_TARGET]
  = { .text = "its loop is serial: a 'target' with neither 'teams' nor "
              "'parallel' runs on one thread; if the iterations are "
              "independent, write 'target teams distribute parallel for simd' "
              "on the loop" },
  [WF_CAUSE_NO_GANG_LOOP]
  = { .text = "it has one gang, so it runs on one SM; add 'gang' to the "
              "outermost loop if its iterations are independent, as in 'gang "
              "worker vector', with no num_gangs(1); give that loop a region "
              "of its own, "
              "since gangs do not wait for each other, and each runs any code "
              "outside the loop" },
  [WF_CAUSE_NO_TEAMS]
  = { .text = "it has no 'teams', so it runs on one SM; write 'target teams "
              "distribute parallel for' in place of 'target parallel for'" },
  [WF_CAUSE_NO_PARALLEL]
  = { .text = "it has no 'parallel', so one thread of each team works; add "
              "'parallel for' after 'distribute'" },
  [WF_CAUSE_NO_SIMD]
  = { .text = "no loop runs as 'simd', so it uses one lane in 32; add 'simd' "
              "to the directive, or 'omp simd' to the innermost loop of a "
              "nest, if its iterations are independent" },
  [WF_CAUSE_COLLAPSE]
  = { .text
      = "it uses one lane in 32, because under 'collapse' GCC uses no "
        "lanes, even with 'simd'; take the innermost loop out of the "
        "'collapse', and put 'omp simd' on that loop alone, repeating any "
        "'private' and 'reduction' clauses; the outer directive must lose its "
        "'simd', and have 'distribute parallel for' in place of any 'loop'" },
  [WF_CAUSE_UNOPTIMIZED]
  = { .text = "it uses one lane in 32, because without optimization GCC "
              "ignores 'simd'; compile with -O2, and put 'simd' on the "
              "innermost loop" },
  [WF_CAUSE_LOCK]
  = { .text = "its reduction is serial: each gang takes a lock, as for a "
              "product of complex numbers; no cure is known",
      .openmp = "its reduction is serial: each thread takes a lock, as for "
                "several variables, an array or a complex number; reduce one "
                "scalar in each construct, by giving each a loop of its own" },
  [WF_CAUSE_NOT_REWRITTEN]
  = { .text = "its reduction is serial: the gangs take turns in a "
              "compare-and-swap loop or a lock, which warpfit did not rewrite; "
              "run it under the default policy, without --no-rewrite" },
  [WF_CAUSE_NO_NATIVE_ATOMIC]
  = { .text = "its reduction is serial: the gangs take turns in a "
              "compare-and-swap loop, since this GPU has no atomic for it; sum "
              "an 'int' in place of a narrower type, and the real and "
              "imaginary parts of a complex number as two variables; otherwise "
              "no cure is known" },
};

__attribute__ ((format (printf, 2, 3))) static void
append (char *text, const char *format, ...)
{
  size_t length = strlen (text);
  va_list ap;

  va_start (ap, format);
  vsnprintf (text + length, WF_FINDING_TEXT_SIZE - length, format, ap);
  va_end (ap);
}

static void
write_line (uint32_t line, char *text)
{
  if (line)
    append (text, " at line %u", line);
}

/* Say why a kernel was not re-mapped, and return whether that has a cure which
   makes any other needless.  */

static bool
write_refusal (const struct wf_finding *finding, char *text)
{
  static const char *const cures[WF_REASONS] = {
    [WF_REASON_NUM_TEAMS] = "remove that clause",
    [WF_REASON_THREAD_BOUND] = "remove that clause",
    [WF_REASON_DYNAMIC_SCHEDULE] = "remove its 'schedule' clause",
  };
  const struct wf_remark *refusal = finding->refusal;
  const char *file = refusal->source.file, *cure = cures[refusal->reason];

  append (text, "warpfit would give every lane work by re-mapping it, but");
  if (file && finding->source.file && strcmp (file, finding->source.file) == 0)
    write_line (refusal->source.line, text);
  append (text, " %s", wf_reason_text (refusal->reason));
  if (refusal->name)
    append (text, " ('%.60s')", refusal->name);
  append (text, "; %s", cure ? cure : "while that is so, ");
  return cure != NULL;
}

static void
write_malloc (const struct wf_finding *finding, char *text)
{
  append (text, "it calls malloc");
  write_line (finding->access_line, text);
  append (text,
          ", %" PRIu64 " times in a launch, and all threads share one small "
          "heap; give the array a "
          "constant size, or map one array and give each iteration a "
          "part; Fortran's automatic arrays and temporaries call malloc",
          finding->repeats);
}

static void
write_small_grid (const struct wf_finding *finding, char *text)
{
  append (text,
          "its loop fills %s%.1f%% of the GPU, while each thread goes about "
          "%" PRIu64 " times through an inner loop",
          finding->occupancy < 0.001 ? "under " : "",
          finding->occupancy < 0.001 ? 0.1 : 100 * finding->occupancy,
          finding->repeats);
  write_line (finding->access_line, text);
  append (text,
          "; if the loops are tightly nested and their iterations independent, "
          "%s%s, or whatever count takes in that loop",
          finding->cause == WF_CAUSE_INNER_COLUMNS
              ? "interchange them, so that the inner goes through neighbouring "
                "elements, and then "
              : "",
          finding->openmp ? "add 'collapse(2)' to the directive"
                          : "give the directive 'gang worker vector "
                            "collapse(2)'");
}

static void
write_strided (const struct wf_finding *finding, char *text)
{
  if (finding->stride_bytes)
    append (text, "its lanes are %u bytes apart in memory",
            finding->stride_bytes);
  else
    append (text, "its lanes are a whole row apart in memory");
  write_line (finding->access_line, text);
  append (text, ", so each moves a sector of its own; %s",
          finding->cause == WF_CAUSE_UNCOLLAPSED
              ? "the 'collapse' that cures small_grid cures this too"
              : "if the iterations of both loops are independent, ");

  if (finding->cause == WF_CAUSE_LANE_A_ROW)
    append (text, "take the inner loop into a 'collapse', or if it sums give "
                  "it 'omp simd' with a 'reduction'");
  else if (finding->cause == WF_CAUSE_LOOP_ORDER)
    append (text, "interchange the loops, so that the innermost goes through "
                  "neighbouring elements");
  else if (finding->cause == WF_CAUSE_INNER_LOOP_UNSHARED)
    append (text,
            "move '%s' to the inner loop, which goes through neighbouring "
            "elements, with a 'reduction' if it sums them",
            finding->openmp ? "simd" : "vector");
}

static void
write_heavy_region (const struct wf_finding *finding, char *text)
{
  const char *number = strrchr (finding->region, '$');
  char *function = wf_source_function (finding->region);

  append (text,
          "it gets the %u registers of the heaviest OpenMP region in its "
          "image, region %.10s of '%.300s', which caps occupancy at %.1f%%; ",
          finding->registers, number ? number + 1 : "0",
          function ? function : finding->region, 100 * finding->occupancy);
  free (function);
  if (finding->cured_occupancy > finding->occupancy)
    append (text,
            "moving that region to a shared library would leave about %u "
            "(%.1f%%), but only under GCC 12, since libgomp 14 cannot load two "
            "OpenMP images; ",
            finding->cured_registers, 100 * finding->cured_occupancy);
  else
    append (text, "the next region is nearly as heavy, so moving that one "
                  "would gain nothing, but ");
  append (text,
          "'warpfit run --max-registers %u' gives %.1f%%, with spills in the "
          "heavy regions",
          finding->capped_registers, 100 * finding->capped_occupancy);
}

static void
write_one_warp (const struct wf_finding *finding, char *text)
{
  append (text,
          "its block is compiled as one warp, and an SM holds only %u blocks, "
          "which caps occupancy at %.1f%%; %s",
          finding->blocks_per_sm, 100 * finding->occupancy,
          finding->cause == WF_CAUSE_NO_WORKER
              ? "write 'gang worker vector' on the loop, with no num_workers(1)"
          : finding->cause == WF_CAUSE_NO_OUTER_WORKER
              ? "write 'gang worker' on the outer loop, with no num_workers(1)"
              : "raise its launch bound");
}

/* Say what else a loop needs when a cure makes it parallel.  */

static void
write_conditions (const struct wf_finding *finding, char *text)
{
  enum wf_cause cause = finding->cause;
  const char *file = finding->source.file;
  const char *suffix = file ? strrchr (file, '.') : NULL;
  bool may_be_fortran = !suffix || strncasecmp (suffix, ".f", 2) == 0;

  if (cause == WF_CAUSE_ONE_THREAD || cause == WF_CAUSE_BARE_TARGET
      || cause == WF_CAUSE_NO_DISTRIBUTE || cause == WF_CAUSE_NO_VECTOR_LOOP
      || cause == WF_CAUSE_NO_SIMD)
    append (text, "; the loop then needs 'reduction' for a scalar that it sums "
                  "or sets, and 'private' for scratch variables");
  if (cause == WF_CAUSE_NO_SIMD && finding->locks)
    append (text, "; beside the reduction of an array GCC ignores 'simd', and "
                  "no cure is known");
  if (may_be_fortran
      && (cause == WF_CAUSE_BARE_TARGET || cause == WF_CAUSE_NO_TEAMS
          || cause == WF_CAUSE_NO_DISTRIBUTE || cause == WF_CAUSE_NO_PARALLEL
          || cause == WF_CAUSE_COLLAPSE))
    append (text, "; in Fortran, 'for' is 'do'");
}

/* GCC 12 and 14 both get a private array wrong in two ways.  In OpenACC, each
   lane of a vector loop has a copy of one that belongs to a worker.  In OpenMP,
   the lanes share one that is declared in the body of a simd loop.  */

static void
write_private_array (const struct wf_finding *finding, char *text)
{
  switch (finding->cause)
    {
    case WF_CAUSE_NO_DISTRIBUTE:
    case WF_CAUSE_BARE_TARGET:
    case WF_CAUSE_NO_SIMD:
    case WF_CAUSE_COLLAPSE:
    case WF_CAUSE_UNOPTIMIZED:
      append (text,
              "; GCC lets the lanes share an array that is declared inside "
              "a 'simd' loop, so declare it outside and name it in "
              "'private', and if it is over 128 bytes link with "
              "-foffload-options=nvptx-none=-msoft-stack-reserve-local=BYTES");
      break;
    case WF_CAUSE_NO_VECTOR_LOOP:
      append (text, "; but GCC loses what a 'vector' loop stores in an array "
                    "that is private to a worker, so put 'vector' on the loop "
                    "that has the array, and on none inside it");
      break;
    case WF_CAUSE_INNER_LOOP_UNSHARED:
    case WF_CAUSE_NO_OUTER_WORKER:
      if (!finding->openmp)
        append (text, "; but GCC loses what a 'vector' loop stores in an array "
                      "that is private to a worker, so where the inner loop "
                      "fills a private array, no cure is known");
      break;
    default:
      break;
    }
}

void
wf_finding_text (const struct wf_finding *finding,
                 char text[WF_FINDING_TEXT_SIZE])
{
  enum wf_cause cause = finding->cause;

  *text = '\0';
  if (finding->refusal && write_refusal (finding, text))
    return;
  if (finding->kind == WF_FINDING_MALLOC)
    write_malloc (finding, text);
  else if (finding->kind == WF_FINDING_SMALL_GRID)
    write_small_grid (finding, text);
  else if (finding->kind == WF_FINDING_STRIDED)
    write_strided (finding, text);
  else if (finding->kind == WF_FINDING_ONE_WARP)
    write_one_warp (finding, text);
  else if (finding->kind == WF_FINDING_SPILLS)
    append (text,
            "it spills %u bytes to local memory, which no geometry cures, and "
            "fewer registers would spill more; %s",
            finding->spilled_bytes,
            cause == WF_CAUSE_REGISTER_LIMIT
                ? "raise its register limit, or split it"
                : "keep fewer values live, by unrolling less or splitting it");
  else if (cause == WF_CAUSE_HEAVY_REGION)
    write_heavy_region (finding, text);
  else if (cause == WF_CAUSE_FIXED_GRID && finding->cuda)
    append (text,
            "its grid is fixed at %u block%s, which leaves %u of %u SMs idle; "
            "launch more blocks",
            finding->gangs, finding->gangs == 1 ? "" : "s",
            finding->sm_count - finding->gangs, finding->sm_count);
  else if (cause == WF_CAUSE_FIXED_GRID)
    append (text,
            "its grid is fixed at %u %s%s, which leaves %u of %u SMs idle; "
            "remove '%s'",
            finding->gangs, finding->openmp ? "team" : "gang",
            finding->gangs == 1 ? "" : "s", finding->sm_count - finding->gangs,
            finding->sm_count, finding->openmp ? "num_teams" : "num_gangs");
  else if (cause == WF_CAUSE_NO_VECTOR_LOOP)
    append (text,
            "no loop has 'vector', so one lane in %u works; add 'vector' to "
            "the innermost loop whose iterations are independent, or if this "
            "is a 'kernels' region write 'parallel loop gang worker vector'",
            finding->lanes);
  else
    append (text, "%s",
            finding->openmp && plain[cause].openmp ? plain[cause].openmp
                                                   : plain[cause].text);
  write_conditions (finding, text);
  if (finding->private_array)
    write_private_array (finding, text);
}
