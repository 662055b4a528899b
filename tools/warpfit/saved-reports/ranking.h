/* A chart of where a run's cost is: one model, and a renderer each for text and
   SVG.  */

#ifndef WF_REPORT_RANKING_H
#define WF_REPORT_RANKING_H

#include "warpfit/saved-reports/pairing.h"

struct wf_bar
{
  const char *label;
  const char *findings; /* Their kinds, or null.  */
  double value, before; /* The second is NAN with no baseline.  */
  const char *value_text, *before_text;
};

/* Bars that share a scale, the longest first.  */

struct wf_bar_panel
{
  const char *title;
  struct wf_bar *bars;
  size_t count;
  double scale; /* The value of a bar of full length; above zero.  */
};

struct wf_ranking
{
  const char *title;
  bool has_baseline;

  /* Times share one panel.  Otherwise transfers have their own, in bytes.  */
  struct wf_bar_panel panels[2];
  size_t panel_count;
};

/* Rank REPORT, with a bar each for up to MOST kernels and one for the rest.
   PAIRING, unless it is null, gives each bar its baseline.  */

struct wf_ranking wf_ranking_new (const struct wf_report *report,
                                  const struct wf_pairing *pairing,
                                  size_t most);

/* Draw RANKING on standard output.  */

void wf_ranking_print (const struct wf_ranking *ranking);

/* Write RANKING as SVG, in the manner of wf_svg_open.  */

void wf_ranking_save (const char *path, const struct wf_ranking *ranking);

#endif
