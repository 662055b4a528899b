/* The entry point of each pass, and what they share.  */

#ifndef WF_PASS_H
#define WF_PASS_H

#include "passes/passes.h"
#include "transform/transform.h"

void wf_pass_spmd (struct wf_pass_run *run);
void wf_pass_pack (struct wf_pass_run *run);
void wf_pass_sums (struct wf_pass_run *run);
void wf_pass_global (struct wf_pass_run *run);
void wf_pass_refit (struct wf_pass_run *run);
void wf_pass_prune (struct wf_pass_run *run);

/* Return the definition of KERNEL, or null.  */

struct wf_ir_symbol *wf_pass_entry (const struct wf_pass_run *run,
                                    const struct wf_pass_kernel *kernel);

/* Return FUNCTION's body in SSA form, or null if it is not understood.  It
   lasts until the next call.  */

struct wf_ir_body *wf_pass_start (struct wf_pass_run *run,
                                  struct wf_ir_symbol *function);

/* Take BODY out of SSA form, and return a copy of it that lasts as long as the
   run, for its function's member EDITED.  Return null if it is not valid.  */

struct wf_ir_body *wf_pass_finish (struct wf_ir_body *body);

/* Do the matching of the pass 'sums' on BODY, which is KERNEL's own, and leave
   the updates for the caller to lower.  */

void wf_sums_match (const struct wf_pass_run *run,
                    struct wf_pass_kernel *kernel, struct wf_ir_body *body);

#endif
