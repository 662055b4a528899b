/* What no choice of sizes can cure, where a kernel's file shows it.  */

#ifndef WF_ADVICE_H
#define WF_ADVICE_H

#include "warpfit/assess/verdict.h"

struct wf_advice
{
  enum wf_finding_kind kind;
  struct wf_source_line source; /* Where to make the change, if it is known.  */
  const char *text;
};

/* Store the advice for VERDICT's kernel in ADVICE, the gravest first, and
   return how much there is.  */

size_t wf_advise (const struct wf_verdict *verdict,
                  const struct warpfit_device *device,
                  struct wf_advice advice[WF_FINDING_KINDS]);

/* Return null if VERDICT's kernel, having no advice of KIND, surely has no such
   fault.  Otherwise return static text that says what its file lacks.  */

const char *wf_why_undecided (enum wf_finding_kind kind,
                              const struct wf_verdict *verdict,
                              const struct warpfit_device *device);

void wf_print_advice (int indent, const struct wf_verdict *verdict,
                      const struct warpfit_device *device);

json_t *wf_advice_json (const struct wf_verdict *verdict,
                        const struct warpfit_device *device);

#endif
