/* The heuristic's choices on an H100, which has 132 SMs, each with 64 warp
   slots, 32 block slots and 65536 registers; and GCC's, for comparison.  */

#include "check.h"
#include "devices.h"
#include "launch/gcc-choice.h"

#define ACC .rules = warpfit_rules_gcc_openacc ()
#define OMP                                                                    \
  .rules = warpfit_rules_gcc_openmp (), .vector_length = 32,                   \
  .flags = WARPFIT_MAY_LOWER_GANGS | WARPFIT_MAY_LOWER_WORKERS

/* Check the sizes, and that the reasons contain TEXT.  */

static void
expect (const char *name, uint32_t registers,
        const struct warpfit_request *request, uint32_t gangs, uint32_t workers,
        uint32_t vector, const char *text)
{
  const struct warpfit_kernel *kernel = KERNEL (.registers = registers);
  struct warpfit_plan plan = plan_for ("h100", kernel, request);
  char reasons[512];

  warpfit_plan_explain (gpu ("h100"), kernel, request, &plan, reasons,
                        sizeof reasons);
  if (!check (!plan.exceeded && plan.gangs == gangs && plan.workers == workers
                  && plan.vector_length == vector && strstr (reasons, text),
              "%s", name))
    puts (reasons);
}

#define LOOP(levels, ...)                                                      \
  .shape                                                                       \
      = SHAPE (.gang_loop_levels = WARPFIT_LEVEL_GANG | (levels), __VA_ARGS__)

enum
{
  LANES = WARPFIT_LEVEL_VECTOR,
  ALL = WARPFIT_LEVEL_WORKER | WARPFIT_LEVEL_VECTOR
};

static void
check_openacc_blocks (void)
{
  expect ("code that is unknown gets GCC's sizes", 32,
          REQUEST (ACC, .vector_length = 32), 64 * 2 * 132, 32, 32,
          "as GCC's plugin chooses");
  expect ("a loop at every level gets 16 waves of smaller blocks", 32,
          REQUEST (ACC, .vector_length = 32, LOOP (ALL)), 16 * 8 * 132, 8, 32,
          "16 waves of 8 blocks on each of 132 SMs");

  /* 72 registers leave room for 28 warps, which 8 does not divide.  */
  expect ("smaller blocks cost no occupancy", 72,
          REQUEST (ACC, .vector_length = 32, LOOP (ALL)), 16 * 2 * 132, 14, 32,
          "for the best occupancy");
  expect ("a worker loop of its own keeps GCC's workers", 72,
          REQUEST (ACC, .vector_length = 32, LOOP (0, .gang_iterations = 126)),
          126, 28, 32, "a loop of their own");
  expect ("a one-warp block keeps GCC's two waves", 32,
          REQUEST (ACC, .workers = 1, .vector_length = 32, LOOP (LANES)),
          2 * 32 * 132, 1, 32, "1 worker, as given");
  expect ("wide workers", 32, REQUEST (ACC, .vector_length = 128, LOOP (ALL)),
          16 * 8 * 132, 2, 128, "");

  /* The best block has 20 warps, since two such fit.  */
  expect (
      "a few gangs keep GCC's workers, which their loops are known to allow",
      48, REQUEST (ACC, .gangs = 132, .vector_length = 32, LOOP (ALL)), 132, 20,
      32, "20 workers, as GCC's plugin chooses");
  expect ("the largest block has a barrier for each worker", 32,
          REQUEST (ACC, .gangs = 1, .vector_length = 64), 1, 15, 64, "");
  expect ("OpenACC gangs are launched as asked", 32,
          REQUEST (ACC, .gangs = 100000, .workers = 2, .vector_length = 32,
                   LOOP (ALL, .gang_iterations = 10)),
          100000, 2, 32, "");
  expect ("the grid suits the workers that the guard leaves", 128,
          REQUEST (ACC, .workers = 32, .vector_length = 32,
                   .flags = WARPFIT_MAY_LOWER_WORKERS, LOOP (ALL)),
          16 * 132, 16, 32, "lowered from 32");
}

/* A wave of one-warp blocks is 4224 gangs.  */

static void
check_openacc_grids (void)
{
  const uint32_t serial = WARPFIT_SHAPE_SERIAL_FINISH;

#define PLAIN(...)                                                             \
  REQUEST (ACC, .workers = 1, .vector_length = 32, LOOP (LANES, __VA_ARGS__))

  expect ("a short loop gets no surplus gangs", 32,
          PLAIN (.gang_iterations = 1000), 32, 1, 32,
          "enough for 1000 iterations");

  /* Two waves would take two steps in each of two rounds.  */
  expect ("a count just over two waves takes three steps, not four", 32,
          PLAIN (.gang_iterations = 32 * 8451), 8451 / 3, 1, 32, "");
  expect ("a serial finish gets one wave", 32, PLAIN (.flags = serial), 4224, 1,
          32, "1 wave, since they finish one after another");
  expect ("short steps alone do not cut it further", 32,
          PLAIN (.flags = serial | WARPFIT_SHAPE_SHORT_STEPS), 4224, 1, 32, "");
  expect ("a known count of long steps keeps the wave", 32,
          PLAIN (.flags = serial, .gang_iterations = 32 * 42240), 4224, 1, 32,
          "");
  expect ("a known count of short steps trades steps for gangs", 32,
          PLAIN (.flags = serial | WARPFIT_SHAPE_SHORT_STEPS,
                 .gang_iterations = 32 * 10000),
          200, 1, 32, "");
  expect (
      "a sum of short steps with a native atomic gets one wave", 32,
      PLAIN (.flags = WARPFIT_SHAPE_ATOMIC_FINISH | WARPFIT_SHAPE_SHORT_STEPS,
             .gang_iterations = 32 * 42240),
      4224, 1, 32, "");
  expect ("one of long steps gets GCC's two", 32,
          PLAIN (.flags = WARPFIT_SHAPE_ATOMIC_FINISH,
                 .gang_iterations = 32 * 42240),
          8448, 1, 32, "");
  expect ("a request's own trip count bounds the grid", 32,
          REQUEST (ACC, .vector_length = 32, .iterations = 65), 1, 3, 32, "");
}

static void
check_openmp (void)
{
  expect ("OpenMP gets GCC's sizes", 72, REQUEST (OMP), 3 * 132, 8, 32,
          "396 blocks, as GCC's plugin chooses; 8 threads, which programs may");
  expect ("even where more blocks are launched than are resident", 24,
          REQUEST (OMP), 10 * 132, 8, 32, "");
  expect ("whatever the trip count", 32, REQUEST (OMP, .iterations = 40),
          8 * 132, 8, 32, "");
  expect ("unknown registers give one wave", 0, REQUEST (OMP), 8 * 132, 8, 32,
          "");
  expect ("a few teams keep GCC's threads", 64, REQUEST (OMP, .gangs = 390),
          390, 8, 32, "390 blocks, as given");
  expect ("a thread limit is kept to", 32, REQUEST (OMP, .workers = 3),
          21 * 132, 3, 32, "");
  expect ("teams are cut as GCC's plugin cuts them", 32,
          REQUEST (OMP, .gangs = 1057), 1056, 8, 32, "cut from 1057");
  expect ("one team stays one", 32, REQUEST (OMP, .gangs = 1), 1, 8, 32, "");
  expect ("a region that starts no threads gets one", 72,
          REQUEST (OMP, .gangs = 1,
                   .shape = SHAPE (.flags = WARPFIT_SHAPE_ONE_WORKER)),
          1, 1, 32, "starts no others");
  expect ("teams that start no threads keep GCC's 8", 72,
          REQUEST (OMP, .shape = SHAPE (.flags = WARPFIT_SHAPE_ONE_WORKER)),
          3 * 132, 8, 32, "");
  expect ("code that is not understood keeps GCC's 8 threads", 72,
          REQUEST (OMP, .gangs = 1, .shape = SHAPE ()), 1, 8, 32, "");
  expect ("a parallel region with no teams keeps them too", 72,
          REQUEST (OMP, .gangs = 1,
                   .shape = SHAPE (.flags = WARPFIT_SHAPE_MANY_WORKERS)),
          1, 8, 32, "");
}

static void
check_other_runtimes (void)
{
  const struct warpfit_rules rules = { .size = sizeof rules, .waves = 5 };

  expect ("everything open", 32, REQUEST (), 2112, 8, 32, "");
  expect ("a runtime's own waves", 32, REQUEST (.rules = &rules), 5 * 1056, 8,
          32, "5 waves");
  const struct warpfit_rules resident
      = { .size = sizeof resident, .flags = WARPFIT_RULE_RESIDENT_GRID };
  expect ("a resident grid is cut to one wave", 32,
          REQUEST (.rules = &resident, .gangs = 1057,
                   .flags = WARPFIT_MAY_LOWER_GANGS),
          1056, 8, 32, "cut from 1057");
  expect ("its blocks grow only while every gang is resident", 64,
          REQUEST (.rules = &resident, .gangs = 390), 390, 10, 32,
          "the most that fit");
  expect ("an open vector", 32, REQUEST (.workers = 1), 2112, 1, 256,
          "256 threads, for the best");
  expect ("an open vector under 16 of GCC's workers", 32,
          REQUEST (ACC, .gangs = 1, .workers = 16), 1, 16, 32, "");
  expect ("no more gangs than a loop can use", 32, REQUEST (.iterations = 1025),
          5, 8, 32, "enough for 1025 iterations");
  expect ("no more workers than a loop can use", 32, REQUEST (.iterations = 65),
          1, 3, 32, "");
  expect ("a short loop among fixed gangs", 32,
          REQUEST (.gangs = 4, .iterations = 257), 4, 3, 32, "");
  expect ("a long loop gets whole waves", 32,
          REQUEST (.iterations = UINT64_MAX), 2112, 8, 32, "");

  struct warpfit_plan plan
      = plan_for ("h100", KERNEL (.required_threads = 192), REQUEST ());
  check (plan.workers == 6 && plan.gangs == 2 * 10 * 132
             && plan.blocks_per_sm == 10 && plan.occupancy == 60.0 / 64,
         "a required size is taken");
  check (plan_for ("9.0", KERNEL (), REQUEST ()).gangs == 16,
         "an architecture is planned for as one SM");
}

static bool
gcc_takes (uint32_t registers, const struct warpfit_request *request,
           uint32_t gangs, uint32_t workers, bool aborts)
{
  const struct warpfit_kernel *kernel = KERNEL (.registers = registers);
  struct wf_launch_spare spare;
  struct wf_launch launch;

  if (!wf_launch_read (gpu ("h100"), kernel, request, &spare, &launch))
    return false;

  struct wf_gcc_choice choice = wf_gcc_choice (&launch);
  return choice.gangs == gangs && choice.workers == workers
         && choice.aborts == aborts;
}

/* The plugin's tests compare more of these with GCC's plugin itself.  */

static void
check_gcc (void)
{
  check (
      gcc_takes (32, REQUEST (ACC, .vector_length = 32), 64 * 264, 32, false),
      "GCC launches 64 waves of open workers");
  check (gcc_takes (
             128, REQUEST (ACC, .gangs = 1, .workers = 32, .vector_length = 32),
             1, 32, true),
         "GCC aborts on too many workers");
  check (gcc_takes (72, REQUEST (OMP), 396, 8, false),
         "GCC launches 396 OpenMP blocks at 72 registers");
}

int
main (void)
{
  check_openacc_blocks ();
  check_openacc_grids ();
  check_openmp ();
  check_other_runtimes ();
  check_gcc ();
}
