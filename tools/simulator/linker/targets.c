/* Which architecture, and which version of PTX, an instruction needs.  The
   figures are those of the notes on each instruction in NVIDIA's PTX ISA.  */

#include "simulator/linker/linker.h"

#include <fnmatch.h>
#include <string.h>

static const struct
{
  uint32_t target, version;
} first_versions[]
    = { { 20, 20 },  { 30, 30 },  { 32, 40 },  { 35, 31 },  { 37, 41 },
        { 50, 40 },  { 52, 41 },  { 53, 42 },  { 60, 50 },  { 61, 50 },
        { 62, 50 },  { 70, 60 },  { 72, 61 },  { 75, 63 },  { 80, 70 },
        { 86, 71 },  { 87, 74 },  { 89, 78 },  { 90, 78 },  { 100, 86 },
        { 101, 86 }, { 103, 88 }, { 110, 90 }, { 120, 87 }, { 121, 88 } };

/* The last minor version of each major one, up to that of the simulated driver,
   which is CUDA 13.0's.  */

static const uint32_t last_versions[] = { 0, 5, 3, 2, 3, 1, 5, 8, 8, 0 };

/* The patterns are matched against an opcode with a dot after it.  */

static const struct
{
  const char *pattern;
  uint32_t target, version;
} needs[] = {
  { "activemask.*", 30, 62 },
  { "add.*f16*", 53, 42 },
  { "alloca.*", 52, 73 },
  { "atom.*add.*f64.", 60, 50 },
  { "atom.*[bf]16*", 70, 63 },
  { "atom.*cta.*", 60, 50 },
  { "atom.*gpu.*", 60, 50 },
  { "atom.*sys.*", 60, 50 },
  { "atom.*relaxed.*", 70, 60 },
  { "atom.*release.*", 70, 60 },
  { "atom.*acq*", 70, 60 },
  { "atom.*and.b64.", 32, 31 },
  { "atom.*or.b64.", 32, 31 },
  { "atom.*m[ia][nx].?64.", 32, 31 },
  { "bar.warp.*", 30, 60 },
  { "barrier.*", 30, 60 },
  { "barrier.cluster.*", 90, 78 },
  { "cp.async.*", 80, 70 },
  { "cvt.*bf16*", 80, 70 },
  { "dp[24]a.*", 61, 50 },
  { "ex2.*f16*", 75, 70 },
  { "fence.*", 70, 60 },
  { "fma.*f16*", 53, 42 },
  { "ld.*acquire.*", 70, 60 },
  { "ld.*relaxed.*", 70, 60 },
  { "ld.*.nc.*", 32, 31 },
  { "lop3.*", 50, 43 },
  { "match.*", 70, 60 },
  { "max.*f16*", 80, 70 },
  { "min.*f16*", 80, 70 },
  { "mma.*", 70, 64 },
  { "mul.*f16*", 53, 42 },
  { "nanosleep.*", 70, 63 },
  { "red.*add.*f64.", 60, 50 },
  { "red.*and.b64.", 32, 31 },
  { "red.*or.b64.", 32, 31 },
  { "red.*m[ia][nx].?64.", 32, 31 },
  { "red.*cta.*", 60, 50 },
  { "red.*gpu.*", 60, 50 },
  { "red.*sys.*", 60, 50 },
  { "red.*rel*", 70, 60 },
  { "redux.*", 80, 70 },
  { "shf.*", 32, 31 },
  { "shfl.*", 30, 30 },
  { "shfl.sync.*", 30, 60 },
  { "st.*relaxed.*", 70, 60 },
  { "st.*release.*", 70, 60 },
  { "sub.*f16*", 53, 42 },
  { "tanh.*", 75, 70 },
  { "vote.sync.*", 30, 60 },
  { "wmma.*", 70, 60 },
};

void
wf_check_target (struct wf_linker *linker, uint32_t target)
{
  uint32_t major = linker->version / 10, minor = linker->version % 10;

  if (major >= WF_COUNT (last_versions) || minor > last_versions[major])
    wf_refuse (linker, "there is no .version %u.%u; the newest is 9.0", major,
               minor);
  if (target > linker->job->newest_target)
    wf_refuse (linker, "the code is for sm_%u, and the GPU is only sm_%u",
               target, linker->job->newest_target);
  for (size_t i = 0; i < sizeof first_versions / sizeof *first_versions; i++)
    if (first_versions[i].target == target
        && first_versions[i].version > linker->version)
      wf_refuse (linker, ".target sm_%u needs .version %u.%u or later", target,
                 first_versions[i].version / 10,
                 first_versions[i].version % 10);
}

void
wf_check_instruction (struct wf_linker *linker, const char *opcode)
{
  uint32_t target = linker->program->modules.items[linker->module].target;
  int length = (int) strlen (opcode) - 1;

  for (size_t i = 0; i < sizeof needs / sizeof *needs; i++)
    if (needs[i].pattern[0] != opcode[0]
        || (needs[i].target <= target && needs[i].version <= linker->version)
        || fnmatch (needs[i].pattern, opcode, 0) != 0)
      continue;
    else if (needs[i].target > target)
      wf_refuse (linker, "'%.*s' needs .target sm_%u or higher, not sm_%u",
                 length, opcode, needs[i].target, target);
    else
      wf_refuse (linker, "'%.*s' needs .version %u.%u or later", length, opcode,
                 needs[i].version / 10, needs[i].version % 10);

  if (target >= 70 && linker->version >= 64 && !strstr (opcode, ".sync.")
      && (strncmp (opcode, "shfl.", 5) == 0
          || strncmp (opcode, "vote.", 5) == 0))
    wf_refuse (linker, "'%.*s' needs .sync from .target sm_70", length, opcode);
}
