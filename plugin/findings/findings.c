/* Deciding which findings a kernel has.  Each rule asks for proof in the code
   or in the simulator's counts, so that what is not understood gets none.  */

#include "findings/findings.h"

#include <math.h>

#include "findings/measures.h"
#include "occupancy/calculator.h"
#include "support/arithmetic.h"

enum
{
  /* The registers that the device's OpenMP runtime needs by itself.  */
  RUNTIME_REGISTERS = 72,

  /* Fewer calls of malloc in a launch are not those of a loop worth a GPU.  */
  MANY_MALLOCS = 128,

  /* A grid is small if the GPU holds this many times its working warps.  */
  SMALL_GRID_FACTOR = 8
};

struct examination
{
  const struct wf_finding_subject *subject;
  struct wf_shape shape;
  struct wf_ir_symbol *region; /* Null unless the shape is known.  */
  enum wf_thread_mapping mapping;
  uint64_t iterations; /* Of the gang loop, or zero.  */

  struct wf_finding *findings;
  size_t count;
};

/* Return whether the kernel is known to have a loop.  */

static bool
has_loop (const struct examination *exam)
{
  return exam->shape.traits & WF_TRAIT_LOOP;
}

static bool
uses (const struct examination *exam, enum warpfit_level level)
{
  return exam->shape.levels & level;
}

static bool
has_finding (const struct examination *exam, enum wf_finding_kind kind)
{
  for (size_t i = 0; i < exam->count; i++)
    if (exam->findings[i].kind == kind)
      return true;
  return false;
}

/* Return whether the loop that the gangs share has the lanes too, so that any
   loop inside it is serial.  */

static bool
outer_loop_has_lanes (const struct examination *exam)
{
  return exam->mapping == WF_MAPPING_FLAT
         || (exam->mapping == WF_MAPPING_TEAM
                 ? exam->subject->passes->loop_levels
             : exam->shape.openmp ? 0
                                  : exam->shape.gang_loop_levels)
                & WARPFIT_LEVEL_VECTOR;
}

/* Return LINE, or zero unless FILE is the kernel's own.  */

static uint32_t
line_of (const struct examination *exam, const char *file, uint32_t line)
{
  const char *own = exam->shape.source.file;

  return own && file && strcmp (own, file) == 0 ? line : 0;
}

/* Each rule below returns whether the kernel has its kind of finding, and if so
   gives *FINDING its cause and figures.  */

/* A region of one thread that is empty is a common way to start the device.  */

static bool
lacks_effect (const struct examination *exam, struct wf_finding *finding)
{
  struct wf_compiled_sizes sizes = exam->subject->sizes;

  finding->cause = WF_CAUSE_NO_EFFECT;
  finding->saving = 1;
  return exam->region
         && (exam->shape.openmp ? exam->shape.levels != 0
                                : sizes.vector_length && sizes.gangs != 1)
         && !wf_may_store (exam->subject->code, exam->region);
}

static bool
lacks_distribute (const struct examination *exam, struct wf_finding *finding)
{
  finding->cause = WF_CAUSE_NO_DISTRIBUTE;
  finding->saving = 1;
  return exam->shape.openmp && has_loop (exam)
         && uses (exam, WARPFIT_LEVEL_GANG)
         && !(exam->shape.traits & WF_TRAIT_DISTRIBUTES);
}

static bool
is_serial (const struct examination *exam, struct wf_finding *finding)
{
  struct wf_compiled_sizes sizes = exam->subject->sizes;

  finding->saving = 1;
  if (!has_loop (exam))
    return false;
  if (exam->shape.openmp)
    {
      finding->cause = WF_CAUSE_BARE_TARGET;
      return !uses (exam, WARPFIT_LEVEL_GANG | WARPFIT_LEVEL_WORKER);
    }
  finding->cause = exam->shape.levels ? WF_CAUSE_ONE_GANG : WF_CAUSE_ONE_THREAD;
  return !exam->shape.levels || (sizes.gangs == 1 && sizes.workers == 1);
}

static bool
has_few_gangs (const struct examination *exam, struct wf_finding *finding)
{
  uint32_t fixed = exam->subject->sizes.gangs ? exam->subject->sizes.gangs
                                              : exam->shape.num_teams.value;

  finding->sm_count = exam->subject->device->sm_count;
  if (finding->sm_count)
    finding->saving = 1 - (double) wf_max (fixed, 1) / finding->sm_count;
  if (exam->region && !has_loop (exam))
    return false;
  if (exam->region && !uses (exam, WARPFIT_LEVEL_GANG))
    {
      finding->cause
          = exam->shape.openmp ? WF_CAUSE_NO_TEAMS : WF_CAUSE_NO_GANG_LOOP;
      return finding->sm_count != 1;
    }
  finding->cause = WF_CAUSE_FIXED_GRID;
  finding->gangs = fixed;
  return fixed && fixed < finding->sm_count;
}

static bool
allocates (const struct examination *exam, struct wf_finding *finding)
{
  const struct wf_launch_profile *profile = exam->subject->profile;
  const struct wf_access_counts *call
      = profile ? wf_count_mallocs (profile) : NULL;

  if (!call || call->runs < MANY_MALLOCS)
    return false;
  finding->cause = WF_CAUSE_MALLOC;
  finding->access_line = line_of (exam, call->file, call->line);
  finding->repeats = call->runs;
  return true;
}

/* Return whether this is an OpenMP loop that more directives would help, and
   give FINDING the reason why it has GCC's mapping.  They would harm one that
   allocates, and the cure of an earlier finding may let it be re-mapped.  */

static bool
wants_directives (const struct examination *exam, struct wf_finding *finding)
{
  const struct wf_pass_kernel *passes = exam->subject->passes;
  enum wf_pass_reason reason
      = passes ? passes->remarks[WF_PASS_SPMD].reason : WF_REASON_TURNED_OFF;

  if (wf_remark_is_news (wf_reason_key (reason)))
    finding->refusal = &passes->remarks[WF_PASS_SPMD];
  return exam->shape.openmp && has_loop (exam)
         && !has_finding (exam, WF_FINDING_MALLOC)
         && !(has_finding (exam, WF_FINDING_FEW_GANGS)
              && (reason == WF_REASON_NO_TEAMS
                  || reason == WF_REASON_NUM_TEAMS));
}

static bool
lacks_parallel (const struct examination *exam, struct wf_finding *finding)
{
  finding->cause = WF_CAUSE_NO_PARALLEL;
  finding->saving = 1 - 1.0 / 8; /* GCC gives a team 8 threads.  */
  return wants_directives (exam, finding) && !uses (exam, WARPFIT_LEVEL_WORKER);
}

static bool
lacks_vector (const struct examination *exam, struct wf_finding *finding)
{
  finding->cause = WF_CAUSE_NO_VECTOR_LOOP;
  finding->lanes = wf_max (exam->subject->sizes.vector_length, WF_WARP_SIZE);
  finding->saving = 1 - 1.0 / finding->lanes;
  return !exam->shape.openmp && has_loop (exam)
         && !uses (exam, WARPFIT_LEVEL_VECTOR);
}

static bool
lacks_simd (const struct examination *exam, struct wf_finding *finding)
{
  finding->cause = exam->shape.traits & WF_TRAIT_UNOPTIMIZED
                       ? WF_CAUSE_UNOPTIMIZED
                   : exam->shape.traits & WF_TRAIT_COLLAPSE ? WF_CAUSE_COLLAPSE
                                                            : WF_CAUSE_NO_SIMD;
  finding->locks = exam->shape.traits & WF_TRAIT_LOCK;
  finding->saving = 1 - 1.0 / WF_WARP_SIZE;
  return wants_directives (exam, finding) && !uses (exam, WARPFIT_LEVEL_VECTOR);
}

static bool
has_small_grid (const struct examination *exam, struct wf_finding *finding)
{
  const struct wf_finding_subject *subject = exam->subject;
  uint64_t room = (uint64_t) subject->device->sm_count
                  * subject->device->arch.warps_per_sm;

  if (!subject->profile || !outer_loop_has_lanes (exam)
      || has_finding (exam, WF_FINDING_FEW_GANGS))
    return false;

  struct wf_counted_loop loop = wf_count_inner_loop (
      subject->profile, subject->most_iterations,
      wf_epilogue_of (&exam->shape, subject->passes) != WF_EPILOGUE_NONE);
  if (!loop.access || loop.access->warps * SMALL_GRID_FACTOR > room)
    return false;
  finding->cause
      = loop.crosses_rows ? WF_CAUSE_INNER_COLUMNS : WF_CAUSE_INNER_ROWS;
  finding->access_line = line_of (exam, loop.access->file, loop.access->line);
  finding->repeats = loop.trips;
  finding->occupancy = (double) loop.access->warps / (double) room;
  finding->saving
      = 1 - fmax (finding->occupancy, 1 / (double) finding->repeats);
  return true;
}

static bool
is_strided_in_code (const struct examination *exam, struct wf_finding *finding)
{
  struct wf_strided_access access;

  /* The code shows only the lanes that GCC gave it.  */
  if (!exam->region || exam->mapping == WF_MAPPING_FLAT)
    return false;

  struct wf_code *code = exam->subject->code;
  struct wf_reach functions = wf_region_functions (exam->region);
  for (size_t i = 0; i < functions.count; i++)
    if (wf_summarize (code, functions.found[i], NULL)->levels
            & WARPFIT_LEVEL_VECTOR
        && wf_find_strided (code, functions.found[i], &access))
      {
        finding->cause
            = access.inner ? WF_CAUSE_INNER_LOOP_UNSHARED : WF_CAUSE_LOOP_ORDER;
        finding->stride_bytes = access.bytes;
        finding->access_line
            = line_of (exam, access.source.file, access.source.line);
        return true;
      }
  return false;
}

static bool
is_strided (const struct examination *exam, struct wf_finding *finding)
{
  const struct wf_launch_profile *profile = exam->subject->profile;
  struct wf_counted_stride counted = { 0 };

  if (profile)
    counted = wf_count_strides (profile);
  if (!is_strided_in_code (exam, finding))
    {
      if (!counted.access)
        return false;
      finding->cause = !counted.inner                     ? WF_CAUSE_LOOP_ORDER
                       : exam->mapping == WF_MAPPING_FLAT ? WF_CAUSE_LANE_A_ROW
                       : exam->shape.openmp || outer_loop_has_lanes (exam)
                           ? WF_CAUSE_INNER_LOOP_UNSHARED
                           : WF_CAUSE_LOOP_ORDER;
      finding->stride_bytes = counted.access->spacing > UINT32_MAX
                                  ? 0
                                  : (uint32_t) counted.access->spacing;
      finding->access_line
          = line_of (exam, counted.access->file, counted.access->line);
    }
  if (has_finding (exam, WF_FINDING_SMALL_GRID))
    finding->cause = WF_CAUSE_UNCOLLAPSED;

  /* A double is a quarter of a sector.  */
  finding->saving = counted.access ? counted.waste : 0.75;
  return true;
}

static bool
spills (const struct examination *exam, struct wf_finding *finding)
{
  const struct wf_finding_subject *subject = exam->subject;

  finding->cause
      = subject->kernel->registers < subject->device->arch.regs_per_thread
            ? WF_CAUSE_REGISTER_LIMIT
            : WF_CAUSE_LIVE_VALUES;
  finding->spilled_bytes = subject->spilled_bytes;
  return subject->spilled_bytes != 0;
}

static bool
reduces_serially (const struct examination *exam, struct wf_finding *finding)
{
  const struct wf_pass_kernel *passes = exam->subject->passes;
  enum wf_epilogue epilogue = wf_epilogue_of (&exam->shape, passes);
  enum wf_pass_reason reason
      = passes ? passes->remarks[WF_PASS_SUMS].reason : WF_REASON_TURNED_OFF;

  /* Only OpenMP's threads finish one by one within a block.  A re-mapped kernel
     combines its lanes' results first.  */
  if (epilogue < WF_EPILOGUE_CAS_LOOP
      || !(uses (exam, WARPFIT_LEVEL_GANG)
           || (exam->shape.openmp && uses (exam, WARPFIT_LEVEL_WORKER))))
    return false;
  if (exam->mapping != WF_MAPPING_GCC)
    finding->cause = WF_CAUSE_NO_NATIVE_ATOMIC;
  else if (exam->shape.traits & WF_TRAIT_LOCK)
    finding->cause = WF_CAUSE_LOCK;
  else if (reason == WF_REASON_TURNED_OFF || reason == WF_REASON_NOT_LINKED)
    finding->cause = WF_CAUSE_NOT_REWRITTEN;
  else
    finding->cause = epilogue == WF_EPILOGUE_LOCK ? WF_CAUSE_LOCK
                                                  : WF_CAUSE_NO_NATIVE_ATOMIC;
  return reason != WF_REASON_CHECKS_RACES;
}

/* Return the best occupancy that SUBJECT would have with REGISTERS.  */

static double
best_occupancy (const struct wf_finding_subject *subject, uint32_t registers)
{
  struct warpfit_kernel kernel = *subject->kernel;
  uint32_t blocks;

  kernel.registers = registers;
  kernel.max_threads = 0;

  uint32_t threads = wf_calculate_best (subject->device, &kernel, 0, &blocks);
  return (double) (wf_warps (threads) * blocks)
         / subject->device->arch.warps_per_sm;
}

/* Return about how many registers ptxas gives a region with LIVE values.  It
   loads early and unrolls, which takes about 9 for every 4 in CloverLeaf's
   functions.  */

static uint32_t
expected_registers (uint32_t live)
{
  return wf_max (RUNTIME_REGISTERS, (uint32_t) wf_round_up (live * 9 / 4, 8));
}

static bool
shares_registers (const struct examination *exam, struct wf_finding *finding)
{
  const struct wf_finding_subject *subject = exam->subject;
  uint32_t registers = subject->kernel->registers;

  if (!exam->shape.openmp || !has_loop (exam) || registers <= RUNTIME_REGISTERS)
    return false;

  const struct wf_heavy_regions *heavy = wf_find_heavy_regions (subject->code);
  if (!heavy->kernel || wf_region_of (heavy->kernel) == exam->region)
    return false;

  /* If no region accounts for the count, it is a library function's.  */
  if (expected_registers (heavy->live) < registers * 2 / 3
      || expected_registers (heavy->live) == RUNTIME_REGISTERS)
    return false;

  uint32_t own
      = expected_registers (wf_live_registers (subject->code, exam->region));
  struct wf_reach functions
      = wf_region_functions (wf_region_of (heavy->kernel));
  finding->source = wf_summarize_region (subject->code, &functions).source;
  finding->cause = WF_CAUSE_HEAVY_REGION;
  finding->region = heavy->kernel->name;
  finding->registers = registers;
  finding->occupancy = best_occupancy (subject, registers);
  finding->cured_registers
      = wf_min (registers, expected_registers (heavy->next_live));
  finding->cured_occupancy = best_occupancy (subject, finding->cured_registers);
  finding->capped_registers = own;
  finding->capped_occupancy = best_occupancy (subject, own);
  finding->saving = 1 - finding->occupancy / finding->capped_occupancy;
  return 4 * own <= 3 * registers
         && finding->capped_occupancy >= 1.5 * finding->occupancy;
}

/* Return whether more warps in a block would have iterations to run.  */

static bool
has_work_for_workers (const struct examination *exam, uint32_t blocks_per_sm)
{
  uint64_t lanes
      = exam->shape.gang_loop_levels & WARPFIT_LEVEL_VECTOR ? WF_WARP_SIZE : 1;
  uint64_t wave = (uint64_t) exam->subject->device->sm_count * blocks_per_sm;

  return !exam->iterations || exam->iterations > wave * lanes;
}

static bool
has_one_warp (const struct examination *exam, struct wf_finding *finding)
{
  const struct wf_finding_subject *subject = exam->subject;
  const struct warpfit_kernel *kernel = subject->kernel;
  struct warpfit_occupancy at;

  if (!subject->threads || subject->threads > WF_WARP_SIZE
      || (subject->passes
          && subject->passes->remarks[WF_PASS_PACK].reason
                 == WF_REASON_CHECKS_RACES))
    return false;
  wf_calculate (subject->device, kernel, subject->threads, &at);
  finding->blocks_per_sm = at.blocks_per_sm;
  finding->occupancy = at.occupancy;
  finding->saving = 1 - at.occupancy;
  if (at.limited_by != WARPFIT_LIMIT_BLOCKS || at.occupancy >= 1)
    return false;

  /* Giving lanes to a loop that has none comes first.  */
  if (subject->sizes.workers == 1 && !subject->openmp)
    {
      finding->cause = exam->shape.gang_loop_levels == WARPFIT_LEVEL_GANG
                           ? WF_CAUSE_NO_OUTER_WORKER
                           : WF_CAUSE_NO_WORKER;
      finding->private_array = exam->shape.traits & WF_TRAIT_GANG_PRIVATE;
      return subject->sizes.gangs != 1
             && (!exam->region || uses (exam, WARPFIT_LEVEL_VECTOR))
             && has_work_for_workers (exam, at.blocks_per_sm);
    }
  finding->cause = WF_CAUSE_LAUNCH_BOUND;
  return (kernel->max_threads && kernel->max_threads <= WF_WARP_SIZE)
         || (kernel->required_threads
             && kernel->required_threads <= WF_WARP_SIZE);
}

/* A kind is looked for under each mapping in the set MAPPINGS.  Re-mapping
   gives every lane work and each kernel its own registers, and a flat kernel
   has no levels left to add.  */

enum
{
  GCC_ONLY = 1 << WF_MAPPING_GCC,
  NOT_FLAT = GCC_ONLY | 1 << WF_MAPPING_TEAM,
  ANY_MAPPING = NOT_FLAT | 1 << WF_MAPPING_FLAT
};

static const struct
{
  const char *name;
  bool (*holds) (const struct examination *, struct wf_finding *);
  unsigned mappings;
} kinds[WF_FINDING_KINDS] = {
  [WF_FINDING_NO_EFFECT] = { "no_effect", lacks_effect, ANY_MAPPING },
  [WF_FINDING_NO_DISTRIBUTE]
  = { "no_distribute", lacks_distribute, ANY_MAPPING },
  [WF_FINDING_SERIAL] = { "serial", is_serial, NOT_FLAT },
  [WF_FINDING_FEW_GANGS] = { "few_gangs", has_few_gangs, NOT_FLAT },
  [WF_FINDING_MALLOC] = { "malloc", allocates, ANY_MAPPING },
  [WF_FINDING_NO_PARALLEL] = { "no_parallel", lacks_parallel, GCC_ONLY },
  [WF_FINDING_NO_VECTOR] = { "no_vector", lacks_vector, GCC_ONLY },
  [WF_FINDING_NO_SIMD] = { "no_simd", lacks_simd, GCC_ONLY },
  [WF_FINDING_SMALL_GRID] = { "small_grid", has_small_grid, ANY_MAPPING },
  [WF_FINDING_STRIDED] = { "strided", is_strided, ANY_MAPPING },
  [WF_FINDING_SPILLS] = { "spills", spills, ANY_MAPPING },
  [WF_FINDING_SERIAL_REDUCTION]
  = { "serial_reduction", reduces_serially, ANY_MAPPING },
  [WF_FINDING_SHARED_REGISTERS]
  = { "shared_registers", shares_registers, GCC_ONLY },
  [WF_FINDING_ONE_WARP] = { "one_warp", has_one_warp, GCC_ONLY },
  [WF_FINDING_NEARER_ARCH] = { .name = "nearer_arch" },
  [WF_FINDING_UNLINKED] = { .name = "unlinked" },
  [WF_FINDING_UNSTATED_SIZES] = { .name = "unstated_sizes" },
};

const char *
wf_finding_kind_name (enum wf_finding_kind kind)
{
  return kinds[kind].name;
}

static void
examine (void *data)
{
  struct examination *exam = data;
  const struct wf_finding_subject *subject = exam->subject;

  if (exam->shape.known)
    exam->region = wf_region_of (
        wf_ir_kernel (subject->code->ir, subject->kernel->name));
  for (enum wf_finding_kind kind = 0; kinds[kind].holds; kind++)
    {
      struct wf_finding *finding = &exam->findings[exam->count];

      /* The cures of the first kinds give a kernel every level.  */
      if (!(kinds[kind].mappings >> exam->mapping & 1)
          || (exam->count && exam->findings[0].kind <= WF_FINDING_SERIAL
              && kind != WF_FINDING_SPILLS))
        continue;
      *finding = (struct wf_finding){
        .kind = kind,
        .source = exam->shape.source,
        .openmp = subject->openmp,
        .cuda = subject->cuda,
        .private_array = exam->shape.traits & WF_TRAIT_PRIVATE_ARRAY,
      };
      if (kinds[kind].holds (exam, finding))
        exam->count++;
    }
}

size_t
wf_find (const struct wf_finding_subject *subject,
         struct wf_finding findings[WF_FINDING_KINDS])
{
  struct examination exam = {
    .subject = subject,
    .mapping = subject->passes ? subject->passes->mapping : WF_MAPPING_GCC,
    .iterations = subject->iterations,
    .findings = findings,
  };

  wf_code_shape (subject->code, subject->kernel->name, subject->sizes,
                 &exam.shape);
  if (!exam.iterations)
    exam.iterations
        = wf_shape_at_launch (&exam.shape, NULL, NULL).gang_iterations;
  if (exam.shape.known)
    wf_code_try (subject->code, examine, &exam);
  else
    examine (&exam);
  return exam.count;
}
