/* What a loader needs to know of PTX: its kernels and its variables.  The
   instructions are neither checked nor run.  */

#ifndef WF_SIM_PTX_H
#define WF_SIM_PTX_H

#include "cuda.h"

#include <stdbool.h>
#include <stdint.h>

struct wf_sim_symbol
{
  char *name;
  struct wf_sim_symbol *next;
  bool is_kernel;

  /* A variable's size, or the shared memory that a kernel's body declares.  */
  uint64_t bytes;

  uint32_t element_bytes;
  const char *initializer; /* In the text, or null.  */

  /* From .maxntid, .reqntid and .maxnreg; zero where absent.  */
  uint32_t max_threads, required[3], max_registers;

  void *loaded; /* Whatever the loader makes of it.  */
};

/* Start with this zeroed.  */

struct wf_sim_symbols
{
  struct wf_sim_symbol *list;
  void *by_name;
  uint64_t shared_bytes; /* Declared outside kernels.  */
};

/* Add the definitions in TEXT, which must outlive them, to SYMBOLS.  */

CUresult wf_sim_scan_ptx (const char *text, struct wf_sim_symbols *symbols);

struct wf_sim_symbol *wf_sim_find_symbol (const struct wf_sim_symbols *symbols,
                                          const char *name);

void wf_sim_free_symbols (struct wf_sim_symbols *symbols);

/* Store the initial value of VARIABLE at BYTES, which are zero.  An element
   that is not an integer, such as an address, becomes 1.  */

void wf_sim_initialize (const struct wf_sim_symbol *variable, char *bytes);

/* Return HASH with the code of TEXT mixed in.  Comments, white space, .maxntid
   and .maxnreg make no difference.  */

uint64_t wf_sim_hash_code (uint64_t hash, const char *text);

#endif
