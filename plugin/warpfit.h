/* libwarpfit: occupancy and launch geometry for NVIDIA GPUs.

   A grid is made of gangs (blocks, teams), a gang of workers (OpenMP
   threads), and a worker of vector_length hardware threads.

   Each structure that a caller allocates begins with its own size, which the
   caller sets.  Members that an older caller lacks read as zero, and non-zero
   members that this library does not know are refused.  In what a caller
   supplies, zero always means "unknown" or "no preference".

   The library never exits and never prints.  */

#ifndef WARPFIT_H
#define WARPFIT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* clang-format off */
#ifdef __cplusplus
#define WARPFIT_BEGIN_DECLS extern "C" {
#define WARPFIT_END_DECLS }
#else
#define WARPFIT_BEGIN_DECLS
#define WARPFIT_END_DECLS
#endif
/* clang-format on */

WARPFIT_BEGIN_DECLS

enum warpfit_status
{
  WARPFIT_OK,
  WARPFIT_NO_FIT, /* No geometry that is allowed can launch.  */
  WARPFIT_INVALID_ARGUMENT,
  WARPFIT_NO_MEMORY,
  WARPFIT_UNKNOWN_DEVICE,
  WARPFIT_NO_DRIVER,
  WARPFIT_STUB_DRIVER, /* libcuda.so.1 is the toolkit's stub.  */
  WARPFIT_OLD_DRIVER,  /* It lacks a call that we need.  */
  WARPFIT_NO_DEVICE,
  WARPFIT_DRIVER_ERROR
};

/* These two return static text.  */

const char *warpfit_version (void);
const char *warpfit_status_text (enum warpfit_status status);

/* Contexts.  A context holds the driver, which is loaded when first needed,
   and the log hook.  It must outlive its devices.  Only one thread at a time
   may call a function that takes a context.  */

struct warpfit_context;

enum warpfit_log_level
{
  WARPFIT_LOG_ERROR, /* Why a call is about to fail.  */
  WARPFIT_LOG_NOTE   /* An assumption that a user should hear of.  */
};

typedef void warpfit_log_fn (void *data, enum warpfit_log_level level,
                             const char *message);

/* Make a context that gives its messages to LOG, with DATA.  LOG may be null,
   and is called on the thread whose call has something to say.  */

enum warpfit_status warpfit_context_new (warpfit_log_fn *log, void *data,
                                         struct warpfit_context **context);
void warpfit_context_free (struct warpfit_context *context);

/* Devices.  Any number of threads may share one.  */

struct warpfit_device;

struct warpfit_limits
{
  size_t size;
  uint32_t major, minor; /* The compute capability.  */
  uint32_t sm_count;     /* Zero if only the architecture is known.  */
  uint32_t warps_per_sm;
  uint32_t blocks_per_sm;
  uint32_t threads_per_block;
  uint32_t regs_per_sm;
  uint32_t regs_per_block;
  uint32_t smem_per_sm; /* Shared memory, in bytes.  */
  uint32_t smem_per_block;
  uint32_t smem_per_block_optin;
  uint32_t smem_reserved_per_block;
  uint64_t memory_bytes;
  uint64_t bytes_per_second; /* Peak memory bandwidth.  */
};

/* Count the GPUs that are present.  With none, the status and the log say
   what is missing.  */

enum warpfit_status warpfit_device_count (struct warpfit_context *context,
                                          int *count);

/* Describe the GPU that the driver numbers ORDINAL.  It need not be in
   warpfit's tables.  No CUDA context is made.  */

enum warpfit_status warpfit_device_open (struct warpfit_context *context,
                                         int ordinal,
                                         struct warpfit_device **device);

/* Describe a model ("h100", "RTX 4090") or an architecture ("8.6", "sm_86")
   from the tables, with no driver.  If NAME fits several models, the
   commonest is taken and a note says so.  */

enum warpfit_status warpfit_device_from_name (struct warpfit_context *context,
                                              const char *name,
                                              struct warpfit_device **device);

/* Describe a GPU by LIMITS, whose zero members come from the table's row for
   its capability.  If there is no such row, warps_per_sm, blocks_per_sm,
   regs_per_sm and smem_per_sm must be given.  */

enum warpfit_status
warpfit_device_from_limits (struct warpfit_context *context,
                            const struct warpfit_limits *limits,
                            struct warpfit_device **device);

void warpfit_device_free (struct warpfit_device *device);

/* The name lives as long as DEVICE.  */

const char *warpfit_device_name (const struct warpfit_device *device);

enum warpfit_status warpfit_device_limits (const struct warpfit_device *device,
                                           struct warpfit_limits *limits);

enum warpfit_source
{
  WARPFIT_SOURCE_AUTO,
  WARPFIT_SOURCE_DRIVER,
  WARPFIT_SOURCE_BUILTIN
};

/* Choose who answers questions of occupancy, before DEVICE is shared.  With
   AUTO, the default, it is the driver if it has the calls and the kernel has
   a function, and otherwise the built-in calculator.  DRIVER is the same,
   but returns WARPFIT_OLD_DRIVER if this device cannot ask one.  */

enum warpfit_status warpfit_device_set_source (struct warpfit_device *device,
                                               enum warpfit_source source);

/* Kernels.  */

enum warpfit_cache_preference
{
  WARPFIT_CACHE_NO_PREFERENCE,
  WARPFIT_CACHE_PREFER_SHARED,
  WARPFIT_CACHE_PREFER_L1,
  WARPFIT_CACHE_PREFER_EQUAL
};

enum warpfit_kernel_flag
{
  WARPFIT_KERNEL_CARVEOUT = 1,       /* The carveout member is set.  */
  WARPFIT_KERNEL_CACHES_GLOBALS = 2, /* Global loads are cached in L1.  */
  WARPFIT_KERNEL_LARGE_CLUSTERS = 4  /* It opts in to non-portable sizes.  */
};

struct warpfit_kernel
{
  size_t size;
  const char *name;       /* For messages; may be null.  */
  void *function;         /* Its CUfunction, or null.  */
  uint32_t registers;     /* For each thread.  */
  uint32_t static_shared; /* Bytes for each block, as ptxas counts them.  */
  uint32_t dynamic_shared;
  uint32_t max_dynamic_shared; /* If it has opted in to more than 48 KiB.  */
  uint32_t max_threads;        /* Its launch bound.  */
  uint32_t required_threads;   /* The only block size that it accepts.  */
  uint32_t barriers;
  uint32_t carveout;         /* Percent of the pool that it prefers.  */
  uint32_t cache_preference; /* An enum warpfit_cache_preference.  */
  uint32_t flags;            /* A set of enum warpfit_kernel_flag.  */

  /* The y and z of the block of required_threads, as .reqntid gives them.  */
  uint32_t required_y, required_z;

  /* The blocks in each dimension of a cluster, whether they are compiled in or
     given at the launch; all zero for no clusters.  */
  uint32_t cluster_x, cluster_y, cluster_z;
  uint32_t max_cluster_blocks; /* Its .maxclusterrank.  */

  uint64_t local_bytes; /* Local memory for each thread, with its stack.  */
};

/* Fill *KERNEL from what the driver knows of the CUfunction FUNCTION, whose
   CUDA context must be current.  NAME is kept, not copied.  The caller then
   sets dynamic_shared, if its launches use any, and the cluster, if they give
   one.  */

enum warpfit_status warpfit_kernel_query (const struct warpfit_device *device,
                                          void *function, const char *name,
                                          struct warpfit_kernel *kernel);

/* Occupancy.  The functions from here on allocate nothing and keep no
   pointer.  Given a kernel that has a function they may ask the driver, so
   its CUDA context should be current; if that fails, the calculator
   answers.  */

/* What can bound a launch.  Sets of them are ORed together.  */

enum warpfit_limit
{
  WARPFIT_LIMIT_WARPS = 1,  /* Warp slots of an SM.  */
  WARPFIT_LIMIT_BLOCKS = 2, /* Block slots of an SM.  */
  WARPFIT_LIMIT_REGISTERS = 4,
  WARPFIT_LIMIT_SHARED_MEMORY = 8,
  WARPFIT_LIMIT_BARRIERS = 16,
  WARPFIT_LIMIT_THREADS = 32,      /* Threads in a block, on this hardware.  */
  WARPFIT_LIMIT_LAUNCH_BOUND = 64, /* max_threads or required_threads.  */
  WARPFIT_LIMIT_WORKERS = 128,     /* The runtime's max_workers.  */
  WARPFIT_LIMIT_GRID = 256,
  WARPFIT_LIMIT_STACKS = 512,      /* Memory for the runtime's stacks.  */
  WARPFIT_LIMIT_LOOP_RANGE = 1024, /* The arithmetic of its loops.  */
  WARPFIT_LIMIT_BLOCK_Z = 2048,    /* Threads in a block's third dimension.  */
  WARPFIT_LIMIT_CLUSTER = 4096,    /* Blocks in a cluster.  */
  WARPFIT_LIMIT_WHOLE_CLUSTERS = 8192, /* A grid holds no part of one.  */
  WARPFIT_LIMIT_COOPERATIVE = 16384,   /* Its whole grid must be resident.  */
  WARPFIT_LIMIT_LOCAL_MEMORY = 32768
};

/* Return static text, such as "shared memory", for a single LIMIT.  */

const char *warpfit_limit_text (enum warpfit_limit limit);

#define WARPFIT_UNLIMITED UINT32_MAX

struct warpfit_occupancy
{
  size_t size;
  double occupancy; /* Resident warps over warp slots, from 0 to 1.  */
  uint32_t blocks_per_sm;
  uint32_t warps_per_sm;
  uint32_t limited_by; /* The set of limits that bind.  */
  uint32_t source;     /* WARPFIT_SOURCE_DRIVER or WARPFIT_SOURCE_BUILTIN.  */

  /* The blocks that each resource alone would allow, by the calculator, or
     WARPFIT_UNLIMITED for one that the kernel does not use.  */
  uint32_t by_warps, by_blocks, by_registers, by_shared_memory, by_barriers;

  uint32_t smem_per_block; /* As allocated: reserved bytes, and rounding.  */
};

/* Say how many blocks of THREADS threads an SM holds at once.  A block that
   cannot launch is no error: it gives zero blocks.  */

enum warpfit_status warpfit_occupancy_at (const struct warpfit_device *device,
                                          const struct warpfit_kernel *kernel,
                                          uint32_t threads,
                                          struct warpfit_occupancy *result);

/* Find the block size, at most LIMIT unless that is zero, that keeps the most
   threads resident.  As in the driver, ties go to the larger block.  Store it
   in *THREADS and its blocks per SM in *BLOCKS_PER_SM: zeros if none fits. */

enum warpfit_status warpfit_best_block (const struct warpfit_device *device,
                                        const struct warpfit_kernel *kernel,
                                        uint32_t limit, uint32_t *threads,
                                        uint32_t *blocks_per_sm);

/* Store in *BLOCKS how many blocks of THREADS threads the whole GPU holds at
   once, in whole clusters.  That is the largest grid of a cooperative launch.
   It is zero if the count of SMs is unknown.  With clusters it is an upper
   bound, since each must lie in one group of SMs, whose sizes vary.  */

enum warpfit_status
warpfit_resident_blocks (const struct warpfit_device *device,
                         const struct warpfit_kernel *kernel, uint32_t threads,
                         uint32_t *blocks);

/* Planning a launch.  */

enum warpfit_rule_flag
{
  /* Blocks loop over the gangs that were asked for, so more blocks than can
     be resident gain nothing.  */
  WARPFIT_RULE_RESIDENT_GRID = 1,

  /* Loops are split as GCC splits OpenACC's: each gang takes one contiguous
     run of iterations, which it works out in 32-bit arithmetic.  Unless
     the rules give their own waves, open sizes are those of GCC's plugin,
     improved as far as the request's shape justifies.  */
  WARPFIT_RULE_GCC_LOOPS = 2,

  /* Blocks loop over the gangs, and the grid is that of GCC's plugin for
     OpenMP: at most the blocks whose registers the GPU has, and that many if
     it is open.  Programs can see it, so no trip count changes it.  */
  WARPFIT_RULE_GCC_TEAMS = 4,

  /* The loop is stepped through by the grid's size, so any grid of fewer than
     2^31 threads will do.  An open one covers the trip count in one step,
     unless the rules give their own waves or the gangs end a reduction.  */
  WARPFIT_RULE_STRIDED_GRID = 8
};

/* What a runtime's own code requires and prefers.  */

struct warpfit_rules
{
  size_t size;
  uint64_t stack_per_warp;   /* Bytes of memory for each launched warp.  */
  uint32_t waves;            /* Of an open grid; zero for the default.  */
  uint32_t max_workers;      /* In a gang.  */
  uint32_t max_wide_workers; /* When a worker is several warps, and so needs
                                a barrier of its own.  */
  uint32_t flags;            /* A set of enum warpfit_rule_flag.  */

  /* For messages: what users of the runtime call a gang and a worker, in the
     singular, and how they set these sizes.  */
  const char *gang_name;
  const char *worker_name;
  const char *workers_clause;
  const char *vector_clause;

  /* Programs may count on this many workers.  If they can launch, an open
     count is this, unless a single gang has WARPFIT_SHAPE_ONE_WORKER.  */
  uint64_t least_workers;
};

/* The rules of code compiled by GCC, in static storage.  */

const struct warpfit_rules *warpfit_rules_gcc_openacc (void);
const struct warpfit_rules *warpfit_rules_gcc_openmp (void);

/* What a kernel's code shows of its work.  The gang loop is the loop whose
   iterations are divided among the gangs.  In one step of it, a gang runs as
   many iterations as the product of its sizes at the loop's other levels.
   A wrong shape can make a launch slow, but without WARPFIT_SHAPE_ALWAYS_RUNS
   it never makes it fail.  */

enum warpfit_level
{
  WARPFIT_LEVEL_GANG = 1,
  WARPFIT_LEVEL_WORKER = 2,
  WARPFIT_LEVEL_VECTOR = 4
};

enum warpfit_shape_flag
{
  /* The gangs end one after another, in a compare-and-swap loop or a lock.  */
  WARPFIT_SHAPE_SERIAL_FINISH = 1,

  /* The body of the gang loop has no loop and no call.  */
  WARPFIT_SHAPE_SHORT_STEPS = 2,

  /* For runtimes whose workers wait until the code asks for them, as OpenMP's
     threads wait for a parallel construct.  The first says that the code
     certainly never asks, and the second, which changes no size, that it
     does.  */
  WARPFIT_SHAPE_ONE_WORKER = 4,
  WARPFIT_SHAPE_MANY_WORKERS = 8,

  /* Each gang ends a reduction with a native atomic instruction.  */
  WARPFIT_SHAPE_ATOMIC_FINISH = 16,

  /* The gang loop counts in 64 bits, not 32.  */
  WARPFIT_SHAPE_WIDE_LOOP = 32,

  /* Every launch gets to the gang loop, so one whose sizes overflow its range
     and cannot be lowered is refused.  */
  WARPFIT_SHAPE_ALWAYS_RUNS = 64,

  /* The code also runs with several gangs of one warp in a block, along its y.
     A plan may then pack them.  */
  WARPFIT_SHAPE_PACKABLE = 128
};

struct warpfit_shape
{
  size_t size;

  /* The gang loop's trip count in this launch, if that is certain.  Give 1
     for a loop that is known to be empty.  */
  uint64_t gang_iterations;

  /* The set of enum warpfit_level that divide the gang loop.  If there are
     several gang loops, give the levels and the count only if they agree.  */
  uint32_t gang_loop_levels;

  uint32_t flags; /* A set of enum warpfit_shape_flag.  */

  /* How far the gang loop's bound is from its start, and its step, both without
     their sign, if they are certain.  GCC's code overflows unless the step,
     times the threads that share the loop, can be added to that range.  */
  uint64_t gang_loop_range, gang_loop_step;
};

/* A size that a request gives is never changed, unless a flag allows it.  */

enum warpfit_request_flag
{
  WARPFIT_MAY_LOWER_GANGS = 1,
  WARPFIT_MAY_LOWER_WORKERS = 2,
  WARPFIT_GUARD_ONLY = 4,   /* No heuristic: a size left open becomes 1.  */
  WARPFIT_COOPERATIVE = 256 /* The launch synchronizes its whole grid.  */
};

struct warpfit_request
{
  size_t size;
  const struct warpfit_rules *rules; /* Null for plain CUDA.  */
  uint64_t iterations;   /* Trip count, with one iteration to a thread.  */
  uint64_t stack_memory; /* The most bytes that stacks may take.  */
  uint32_t gangs;        /* For these three, 0 lets warpfit choose.  */
  uint32_t workers;
  uint32_t vector_length;
  uint32_t flags;                    /* A set of enum warpfit_request_flag.  */
  const struct warpfit_shape *shape; /* Null if the code is unknown.  */

  /* To have a block or a grid of several dimensions checked, give its total
     above, with no flag that lowers it, and its y and z here.  If both are
     zero, only the total is checked.  */
  uint32_t block_y, block_z;
  uint32_t grid_y, grid_z;
};

enum warpfit_reason
{
  WARPFIT_REASON_REQUESTED,
  WARPFIT_REASON_LOWERED, /* By the guard, or it would not launch.  */
  WARPFIT_REASON_BEST_OCCUPANCY,
  WARPFIT_REASON_FEW_GANGS, /* The largest block, for a grid below a wave.  */
  WARPFIT_REASON_WHOLE_WAVES,
  WARPFIT_REASON_RESIDENT, /* Cut to the blocks that can be resident.  */
  WARPFIT_REASON_TRIP_COUNT,
  WARPFIT_REASON_AS_GCC,        /* The shape justifies no other size.  */
  WARPFIT_REASON_WORKER_LOOP,   /* GCC's, since workers have their own loop.  */
  WARPFIT_REASON_SERIAL_FINISH, /* At most one wave.  */
  WARPFIT_REASON_LEAST_WORKERS, /* What programs may count on.  */
  WARPFIT_REASON_ONE_WORKER     /* No other could have work.  */
};

/* Launch GANGS blocks of (VECTOR_LENGTH, WORKERS, 1) threads, or of their
   product in one dimension.  */

struct warpfit_plan
{
  size_t size;
  double occupancy;     /* Of an SM that is given all the blocks it holds.  */
  uint64_t stack_bytes; /* What the rules' stacks take for this grid.  */
  uint32_t gangs, workers, vector_length;
  uint32_t blocks_per_sm;
  uint32_t source;                       /* Of blocks_per_sm.  */
  uint32_t gangs_reason, workers_reason; /* Each an enum warpfit_reason.  */
  uint32_t gangs_limit, workers_limit;   /* The limit that lowered it.  */
  uint32_t exceeded; /* With WARPFIT_NO_FIT, the limit to blame.  */

  /* Unless the shape has WARPFIT_SHAPE_PACKABLE, these are 1 and GANGS.
     Otherwise launch BLOCKS of (VECTOR_LENGTH, GANGS_PER_BLOCK, 1) threads,
     which the occupancy is of.  */
  uint32_t gangs_per_block, blocks;
};

/* Choose the dimensions that REQUEST leaves open for KERNEL on DEVICE, check
   that the whole can launch, and store it in *PLAN.  If nothing can launch,
   return WARPFIT_NO_FIT with the exceeded limit in *PLAN.  A device whose
   sm_count is unknown is planned for as if it had one SM.  */

enum warpfit_status warpfit_plan_launch (const struct warpfit_device *device,
                                         const struct warpfit_kernel *kernel,
                                         const struct warpfit_request *request,
                                         struct warpfit_plan *plan);

/* Put the reasons for PLAN into words, given the arguments that made it.  For
   a plan that does not fit they name the kernel, the limit, the arithmetic
   and the cure.  Like snprintf, write at most SIZE bytes to TEXT and return
   the length of the whole; return 0 for arguments that are not valid.  */

size_t warpfit_plan_explain (const struct warpfit_device *device,
                             const struct warpfit_kernel *kernel,
                             const struct warpfit_request *request,
                             const struct warpfit_plan *plan, char *text,
                             size_t size);

/* Tuning.  A tuner learns the fastest sizes for one kernel and one request
   from the times of launches that the caller makes anyway.  It tries only
   sizes that the request leaves open, and only ones that pass the guard.  It
   calls the driver only while it is being made, and any number of threads may
   share it.  */

struct warpfit_tuner;

enum warpfit_tune_flag
{
  /* Never try more gangs or more workers than the heuristic gives.  OpenMP
     needs this, since programs size their scratch memory by them.  */
  WARPFIT_TUNE_NO_LARGER = 1
};

/* Make a tuner whose first choice is what warpfit_plan_launch gives for these
   arguments, or return WARPFIT_NO_FIT if that does.  FLAGS is a set of enum
   warpfit_tune_flag.  No pointer is kept.  */

enum warpfit_status warpfit_tuner_new (const struct warpfit_device *device,
                                       const struct warpfit_kernel *kernel,
                                       const struct warpfit_request *request,
                                       uint32_t flags,
                                       struct warpfit_tuner **tuner);
void warpfit_tuner_free (struct warpfit_tuner *tuner);

/* Call this for every launch, and make the launch with *PLAN.  If *TICKET is
   not zero, time the launch and report it.  Once the tuner has settled the
   ticket is always zero, and this takes no lock.  */

enum warpfit_status warpfit_tuner_next (struct warpfit_tuner *tuner,
                                        struct warpfit_plan *plan,
                                        uint64_t *ticket);

/* Say that the launch with TICKET took NANOSECONDS, or give 0 if it could not
   be made or timed.  Reports may come late and in any order, but the tuner
   waits for each.  A ticket of zero is ignored.  */

enum warpfit_status warpfit_tuner_report (struct warpfit_tuner *tuner,
                                          uint64_t ticket,
                                          uint64_t nanoseconds);

/* In each state but the first, the sizes are settled, though a FIXED tuner
   still times a few launches.  In each but FASTER, they are the first
   choice.  */

enum warpfit_tuning_state
{
  WARPFIT_TUNING_LEARNING,
  WARPFIT_TUNING_FASTER,   /* Other sizes are clearly faster.  */
  WARPFIT_TUNING_KEPT,     /* None are.  */
  WARPFIT_TUNING_FIXED,    /* There is nothing else to try.  */
  WARPFIT_TUNING_UNSTEADY, /* The work changes, with no pattern to follow.  */
  WARPFIT_TUNING_UNTIMED   /* Launch after launch brought no time.  */
};

struct warpfit_tuning
{
  size_t size;
  uint64_t launches; /* So far, or until it settled.  */

  /* The mean time of a launch with the sizes below, and of the same work with
     the first choice; zero if unknown.  */
  uint64_t nanoseconds, first_nanoseconds;

  uint32_t state; /* An enum warpfit_tuning_state.  */
  uint32_t gangs, workers;
  uint32_t candidates; /* How many it may try, with the first choice.  */
};

enum warpfit_status warpfit_tuner_result (struct warpfit_tuner *tuner,
                                          struct warpfit_tuning *result);

/* Put the result into words, as warpfit_plan_explain does for a plan.  */

size_t warpfit_tuner_explain (struct warpfit_tuner *tuner, char *text,
                              size_t size);

WARPFIT_END_DECLS

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#endif
