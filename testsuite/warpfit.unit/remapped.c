/* The sizes of re-mapped kernels on an H100, which has 132 SMs of 64 warps.  At
   32 registers a wave is 2112 blocks of 4 warps, or 1056 of 8.  */

#include "shape/remapped.h"
#include "check.h"

enum
{
  GANG = WARPFIT_LEVEL_GANG,
  ALL = GANG | WARPFIT_LEVEL_WORKER | WARPFIT_LEVEL_VECTOR
};

static const struct
{
  const char *name;
  enum wf_thread_mapping mapping;
  uint32_t levels;
  enum wf_epilogue epilogue;
  int32_t iterations; /* Zero if they are unknown.  */
  uint32_t max_warps, teams, thread_limit;
  uint32_t gangs, workers; /* What is expected.  */
} cases[] = {
  { "a flat loop has a thread for each iteration", WF_MAPPING_FLAT, ALL,
    WF_EPILOGUE_NONE, 1000000, 32, 0, 0, 7813, 4 },
  { "a flat loop ignores the bounds on teams", WF_MAPPING_FLAT, ALL,
    WF_EPILOGUE_NONE, 1000000, 32, 1, 1, 7813, 4 },
  { "an empty loop has one block", WF_MAPPING_FLAT, ALL, WF_EPILOGUE_NONE, -5,
    32, 0, 0, 1, 4 },
  { "a grid stays below 2^31 threads", WF_MAPPING_FLAT, ALL, WF_EPILOGUE_NONE,
    INT32_MAX, 32, 0, 0, 1 << 23, 4 },
  { "an unknown count gets one wave", WF_MAPPING_FLAT, ALL, WF_EPILOGUE_NONE, 0,
    32, 0, 0, 2112, 4 },
  { "a reduction gets one wave", WF_MAPPING_FLAT, ALL, WF_EPILOGUE_ATOMIC,
    1000000, 32, 0, 0, 1056, 8 },
  { "a short reduction gets less", WF_MAPPING_FLAT, ALL, WF_EPILOGUE_ATOMIC,
    1000, 32, 0, 0, 4, 8 },
  { "the pass bounds the warps", WF_MAPPING_FLAT, ALL, WF_EPILOGUE_NONE, 6400,
    2, 0, 0, 100, 2 },
  { "a team has one iteration", WF_MAPPING_TEAM, GANG, WF_EPILOGUE_NONE, 50000,
    32, 0, 0, 50000, 4 },
  { "teams that reduce get four waves", WF_MAPPING_TEAM, GANG,
    WF_EPILOGUE_ATOMIC, 50000, 32, 0, 0, 4224, 8 },
  { "teams whose lanes share the loop get one wave", WF_MAPPING_TEAM, ALL,
    WF_EPILOGUE_NONE, 1000000, 32, 0, 0, 2112, 4 },
  { "they get no more than the count needs", WF_MAPPING_TEAM, ALL,
    WF_EPILOGUE_NONE, 1280, 32, 0, 0, 10, 4 },
  { "clauses bound a team's blocks and warps", WF_MAPPING_TEAM, GANG,
    WF_EPILOGUE_NONE, 50000, 32, 7, 3, 7, 3 },
};

int
main (void)
{
  struct warpfit_context *context;
  struct warpfit_device *device;

  if (warpfit_context_new (NULL, NULL, &context)
      || warpfit_device_from_name (context, "h100", &device))
    return 1;
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    {
      struct wf_pass_kernel passes = {
        .mapping = cases[i].mapping,
        .max_warps = cases[i].max_warps,
        .loop_levels = cases[i].levels,
        .epilogue = cases[i].epilogue,
        .iterations = { cases[i].iterations != 0,
                        { { .constant = (uint64_t) cases[i].iterations } } },
      };
      struct warpfit_kernel kernel = { .size = sizeof kernel,
                                       .registers = 32,
                                       .dynamic_shared = 1 << 16 };
      struct wf_gcc_call call = { .openmp = true,
                                  .gangs.clause = cases[i].teams,
                                  .workers.clause = cases[i].thread_limit };
      struct warpfit_plan plan = { .size = sizeof plan };
      struct warpfit_shape shape;

      wf_remapped_attributes (&passes, &kernel);
      wf_remapped_call (&passes, NULL, &call, &shape);

      struct warpfit_request request = wf_gcc_request (&call);
      check (!warpfit_plan_launch (device, &kernel, &request, &plan)
                 && plan.gangs == cases[i].gangs
                 && plan.workers == cases[i].workers && plan.vector_length == 32
                 && !plan.stack_bytes,
             "%s", cases[i].name);
    }
  warpfit_device_free (device);
  warpfit_context_free (context);
  return 0;
}
