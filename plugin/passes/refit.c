/* Fitting a kernel's registers to a block size that was compiled into it.

   A .maxntid directive makes the driver compile a kernel's own body to fit. The
   functions that it calls are compiled apart, and if one needs more the link
   fails; then only a cap on the whole link will do.  A .maxnreg directive
   overrides that cap, and so spares the kernels that fitted.  Only the driver
   knows which kernels those are, so the loader says.  */

#include "passes/pass.h"

void
wf_pass_refit (struct wf_pass_run *run)
{
  for (size_t i = 0; i < run->kernel_count; i++)
    {
      struct wf_pass_kernel *kernel = &run->kernels[i];
      struct wf_ir_symbol *entry = wf_pass_entry (run, kernel);

      if (entry && kernel->fit_block[0])
        {
          entry->max_threads[0] = kernel->fit_block[0];
          entry->max_threads[1] = kernel->fit_block[1];
          entry->max_threads[2] = 1;
          kernel->remarks[WF_PASS_REFIT].applied = true;
        }
      else if (kernel->fit_block[0])
        kernel->remarks[WF_PASS_REFIT].reason = WF_REASON_NOT_UNDERSTOOD;
      else if (entry)
        entry->max_registers = kernel->keep_registers;
    }
}
