/* The model of a chart.  */

#include "warpfit/render/chart.h"

#include "internal.h"
#include "warpfit/assess/figures.h"
#include "warpfit/assess/target.h"
#include "warpfit/render/text.h"

enum
{
  MOST_TICKS = 8
};

/* Return a plot of x up to END with room for its levels.  */

static struct wf_plot
new_plot (const char *title, uint32_t end, uint32_t unit, uint32_t label_unit,
          uint64_t x, const char *noun)
{
  struct wf_plot plot = { .title = title,
                          .steps = (uint32_t) wf_divide_up (end, unit),
                          .unit = unit,
                          .tick = label_unit,
                          .label_unit = label_unit,
                          .x = x,
                          .mark = wf_counted (x, noun) };

  while (end / plot.tick > MOST_TICKS)
    plot.tick *= 2;
  plot.levels = wf_alloc ((size_t) plot.steps + 1, sizeof *plot.levels);
  return plot;
}

static struct wf_plot
plot_threads (const struct warpfit_device *device, struct warpfit_kernel kernel,
              uint32_t threads)
{
  struct wf_plot plot
      = new_plot ("Threads per block", device->arch.threads_per_block,
                  WF_WARP_SIZE, 1, threads, "thread");

  /* A required size need not be whole warps, and would then not show.  */
  for (uint32_t i = 1; i <= plot.steps; i++)
    plot.levels[i]
        = wf_occupancy (device, &kernel,
                        i == wf_divide_up (threads, plot.unit) ? threads
                                                               : i * plot.unit)
              .occupancy;
  return plot;
}

static struct wf_plot
plot_registers (const struct warpfit_device *device,
                struct warpfit_kernel kernel, uint32_t threads)
{
  /* The next even count is the first that is too many, and ends the axis on a
     round number.  */
  struct wf_plot plot
      = new_plot ("Registers per thread",
                  (uint32_t) wf_round_up (device->arch.regs_per_thread, 2), 1,
                  1, kernel.registers, "register");

  for (uint32_t i = 0; i <= plot.steps; i++)
    {
      kernel.registers = wf_min (i, device->arch.regs_per_thread);
      plot.levels[i] = wf_occupancy (device, &kernel, threads).occupancy;
    }
  return plot;
}

static struct wf_plot
plot_shared (const struct warpfit_device *device, struct warpfit_kernel kernel,
             uint32_t threads)
{
  const struct wf_arch *arch = &device->arch;
  uint32_t end = kernel.max_dynamic_shared ? arch->smem_per_block_optin
                                           : arch->smem_per_block;
  struct wf_plot plot = new_plot (
      "Shared memory per block (KiB)", end, arch->smem_alloc_unit, 1024,
      (uint64_t) kernel.static_shared + kernel.dynamic_shared, "byte");

  kernel.static_shared = 0;
  if (kernel.max_dynamic_shared)
    kernel.max_dynamic_shared = end;
  for (uint32_t i = 0; i <= plot.steps; i++)
    {
      kernel.dynamic_shared = i * plot.unit;
      plot.levels[i] = wf_occupancy (device, &kernel, threads).occupancy;
    }
  return plot;
}

struct wf_chart
wf_chart_new (const struct warpfit_device *device,
              const struct warpfit_kernel *kernel, uint32_t threads)
{
  struct warpfit_occupancy own = wf_occupancy (device, kernel, threads);

  return (struct wf_chart){
    .title
    = wf_format ("Occupancy%s%s on %s", kernel->name ? " of " : "",
                 kernel->name ? kernel->name : "", wf_device_title (device)),
    .subtitle = wf_format (
        "%s, %s: %s per SM, %s, limited by %s", wf_counted (threads, "thread"),
        wf_usage_text (kernel, "", false),
        wf_counted (own.blocks_per_sm, "block"), wf_percent (own.occupancy),
        wf_limit_names (own.limited_by)),
    .occupancy = own.occupancy,
    .plots = { plot_threads (device, *kernel, threads),
               plot_registers (device, *kernel, threads),
               plot_shared (device, *kernel, threads) },
  };
}
