/* The files that a subcommand is given, and the records in them.  */

#ifndef WF_INPUTS_H
#define WF_INPUTS_H

#include <argp.h>
#include <jansson.h>

#include "internal.h"
#include "readers/readers.h"

/* What GCC's PTX shows of a kernel.  */

struct wf_kernel_code
{
  struct wf_code *code; /* Of its whole image.  */
  struct wf_shape shape;
};

struct wf_input_file
{
  const char *path;
  struct wf_reading reading;           /* With no records if it failed.  */
  const struct wf_kernel_code **codes; /* For each record; null unless GCC's. */
};

struct wf_inputs
{
  struct wf_input_file *each;
  size_t count;
  struct wf_kernel_filter *wanted; /* With none, all are kept.  */
  size_t wanted_count;
  size_t failures;      /* Files that could not be read.  */
  size_t failed_builds; /* Logs that hold a compiler's or linker's error.  */
};

/* The parser of FILE... and --kernel, whose input is a zeroed struct
   wf_inputs.  */

extern const struct argp wf_inputs_argp;

/* Read each file, going on after any that fails, and keep the records that
   are wanted.  If no file is read, or a pattern picks nothing, end the
   command.  */

void wf_inputs_read (struct wf_inputs *inputs);

/* Return the sizes that GCC compiled into RECORD's kernel.  */

struct wf_compiled_sizes wf_compiled_sizes_of (const struct wf_record *record);

/* Return whether the patterns, if there are any, pick the kernel NAME.  */

bool wf_inputs_want (const struct wf_inputs *inputs, const char *name);

/* Print a line for each error of a failed build, as compilers do.  */

void wf_print_build_errors (const struct wf_inputs *inputs);

/* Give RESULT the lists of the files that failed and of the builds' errors.  */

void wf_set_input_errors (json_t *result, const struct wf_inputs *inputs);

/* Return the exit status that the files alone call for.  */

int wf_inputs_status (const struct wf_inputs *inputs);

/* Print a note for each file that has kernels of GCC's with no source lines. */

void wf_print_missing_lines (const struct wf_inputs *inputs);

#endif
