/* What the fuzz targets of the readers share: reading one input, and checking
   the promises of readers.h, so that a broken one counts as a finding.  */

#ifndef WF_FUZZ_READERS_H
#define WF_FUZZ_READERS_H

#include <stdlib.h>

#include "readers/binary/binary.h"

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

static inline void
require (bool promise)
{
  if (!promise)
    abort ();
}

static inline void
check_record (const struct wf_record *record)
{
  require (record->name && strlen (record->name) > 0);
  require ((record->kind == WF_IMAGE_PTX) == (record->ptx != NULL));
  for (size_t i = 0; record->ptx && i < record->ptx->count; i++)
    require (record->ptx->texts[i][record->ptx->sizes[i]] == '\0');
  free (wf_demangle (record->name));
}

/* Read DATA if WANTED, which keeps a target to its own format.  */

static inline int
read_if (bool wanted, const uint8_t *data, size_t size)
{
  struct wf_reading reading;

  if (!wanted)
    return 0;

  bool ok = wf_read_memory ("input", data, size, &reading);
  require (ok == (reading.count > 0));
  require (ok ? !reading.error : strncmp (reading.error, "input", 5) == 0);
  for (size_t i = 0; i < reading.count; i++)
    check_record (&reading.records[i]);
  wf_reading_free (&reading);
  return 0;
}

static inline bool
has_magic (const uint8_t *data, size_t size, const char *magic)
{
  return wf_has_magic ((struct wf_bytes){ (const char *) data, size }, magic);
}

/* Return whether DATA is an ELF file for a GPU if CUDA, or else for a host.  */

static inline bool
is_elf (const uint8_t *data, size_t size, bool cuda)
{
  return has_magic (data, size, ELFMAG) && size >= sizeof (Elf32_Ehdr)
         && (data[offsetof (Elf32_Ehdr, e_machine)] == EM_CUDA) == cuda;
}

#endif
