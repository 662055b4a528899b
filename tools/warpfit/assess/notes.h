/* What a verdict rests on that its file does not settle.  A note changes no
   exit status.  */

#ifndef WF_NOTES_H
#define WF_NOTES_H

#include "warpfit/assess/verdict.h"

enum wf_note_kind
{
  WF_NOTE_REGISTERS,
  WF_NOTE_DYNAMIC_SHARED,
  WF_NOTE_CACHE,
  WF_NOTE_STACK,
  WF_NOTE_CLUSTER,
  WF_NOTE_COOPERATIVE,
  WF_NOTE_KINDS
};

/* Return the text of VERDICT's note of this KIND, or null if it has none.  */

const char *wf_note_text (enum wf_note_kind kind,
                          const struct wf_verdict *verdict,
                          const struct warpfit_device *device);

/* Return the note for an answer of BLOCKS blocks of THREADS threads per SM that
   was given without KERNEL's registers.  */

const char *wf_registers_note (const struct warpfit_device *device,
                               const struct warpfit_kernel *kernel,
                               uint32_t threads, uint32_t blocks);

json_t *wf_notes_json (const struct wf_verdict *verdict,
                       const struct warpfit_device *device);

#endif
