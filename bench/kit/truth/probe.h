/* What the probes of a GPU share: the GPU, kernels made to order, and a way
   to say what was found.  */

#ifndef KIT_PROBE_H
#define KIT_PROBE_H

#include <jansson.h>

#include "occupancy/device.h"

#define COUNT_OF(array) (sizeof (array) / sizeof *(array))

/* The first GPU, with a context that is current.  */

extern struct warpfit_device *gpu;
extern const struct wf_driver *cuda;

/* Whether to take small sizes, as on the simulator.  */

extern bool small_sizes;

/* Each of these prints findings, a line of JSON for each.  */

void probe_gpu (void);
void probe_table (void);
void probe_calculator (void);
void probe_barriers (void);
void probe_guard (void);
void probe_errors (void);
void probe_modules (void);
void probe_cubins (void);
void probe_grid (void);
void probe_local (void);
void probe_overrun (void);

/* This prints the times of calls instead.  */

void probe_timings (void);

enum verdict
{
  REFUTED,
  CONFIRMED,
  UNSETTLED,
  OBSERVED /* There was no claim, only a question.  */
};

void print_line (json_t *object);

/* Print the VERDICT on CLAIM, and the evidence.  */

void finding (const char *claim, enum verdict verdict, const char *format, ...)
    __attribute__ ((format (printf, 3, 4)));

/* Exit unless RESULT is success.  After a fault on the GPU every call fails,
   so nothing more can be learned in this process.  */

void must (CUresult result, const char *what);

/* Many comparisons that bear on one claim.  */

struct comparisons
{
  unsigned long count, wrong;
  char examples[1024];
};

/* Count a comparison.  If OURS and THEIRS differ, keep the first few.  */

void compare (struct comparisons *compared, long ours, long theirs,
              const char *format, ...) __attribute__ ((format (printf, 4, 5)));

void conclude (const char *claim, const struct comparisons *compared);

/* A kernel made to order.  Its first parameter is a pointer; given null it
   returns at once, so any grid is harmless.  */

struct recipe
{
  const char *header;    /* Its .version and .target, if not the usual.  */
  const char *directive; /* Such as .maxntid.  */
  const char *prologue;  /* Instructions that every thread runs.  */
  uint32_t registers;    /* About how many it should use, if many.  */
  uint32_t shared, local, parameters; /* Bytes of each.  */
  uint32_t barriers;
};

struct probe
{
  CUmodule module;
  CUfunction function;

  /* As the driver describes it, but with no function or largest block, so that
     the calculator and the guard must work those out.  */
  struct warpfit_kernel kernel;
  uint32_t max_threads;
};

/* Return the architecture of the usual header, which is for PTX 6.3.  */

uint32_t probe_target (void);

/* Return the PTX for RECIPE, for the caller to free.  */

char *probe_ptx (const struct recipe *recipe);

/* Load IMAGE, or compile RECIPE, into *PROBE.  */

CUresult probe_load_image (const void *image, struct probe *probe);
CUresult probe_load (const struct recipe *recipe, struct probe *probe);

/* Compile RECIPE, or exit.  */

struct probe probe_new (const struct recipe *recipe);

void probe_free (struct probe *probe);

/* Set an attribute of PROBE, and describe it anew.  */

CUresult probe_set (struct probe *probe, CUfunction_attribute which,
                    uint32_t value);

struct shape
{
  unsigned grid[3], block[3], dynamic_shared;
};

/* Return a shape of one dimension.  */

struct shape shape_of (unsigned blocks, unsigned threads, unsigned dynamic);

/* Queue a launch, and return the driver's answer.  */

CUresult probe_queue (const struct probe *probe, struct shape shape);

/* Likewise, but wait for it too, and exit if it faults.  */

CUresult probe_launch (const struct probe *probe, struct shape shape);

/* Return the register count to try after REGISTERS, which starts at zero, or
   zero at the end.  They lie on both sides of each unit of allocation.  */

uint32_t next_register_count (uint32_t registers);

#endif
