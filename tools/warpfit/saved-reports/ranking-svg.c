/* Writing a ranking as SVG: a row for each bar, with its label on the left.  */

#include <math.h>

#include "warpfit/render/svg.h"
#include "warpfit/render/text.h"
#include "warpfit/saved-reports/ranking.h"

/* Lengths are in pixels.  */

enum
{
  WIDTH = 960,
  MARGIN = 20,
  HEADING_HEIGHT = 58,
  PANEL_HEADING_HEIGHT = 36,
  BAR_LEFT = 380,
  BAR_WIDTH = 420,
  BAR_HEIGHT = 14,
  BEFORE_HEIGHT = 9,
  ROW_HEIGHT = 32,
  LEGEND_PITCH = 150,

  /* The characters that are sure to fit.  */
  LONGEST_TITLE = 100,
  LONGEST_LABEL = 52
};

static const char style[]
    = ".label, .panel { font-size: 12px; fill: #1f2328; }\n"
      ".panel { font-weight: bold; }\n"
      ".kinds { fill: #b44a0a; }\n"
      ".plain { fill: #0969da; }\n"
      ".found { fill: #d1570d; }\n"
      ".before { fill: #afb8c1; }\n";

static void
put_box (FILE *out, const char *class, double x, double y, double width,
         int height)
{
  fprintf (out,
           "<rect class=\"%s\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" "
           "height=\"%d\"/>\n",
           class, x, y, width, height);
}

/* Draw a bar for SHARE of the full length, and TEXT after it.  */

static void
put_bar (FILE *out, const char *class, double y, int height, double share,
         const char *text)
{
  double width = share > 0 ? fmax (share * BAR_WIDTH, 1.5) : 0;

  put_box (out, class, BAR_LEFT, y, width, height);
  wf_svg_label (out, "value", "start", BAR_LEFT + width + 6,
                y + height / 2.0 + 4, text, SIZE_MAX);
}

static void
put_row (FILE *out, const struct wf_bar *bar, double scale, double y)
{
  fputs ("<g><title>", out);
  wf_svg_text (out, bar->label, SIZE_MAX);
  fputs ("</title>\n", out);
  wf_svg_label (out, "label", "end", BAR_LEFT - 10, y + 11, bar->label,
                LONGEST_LABEL);
  if (bar->findings)
    wf_svg_label (out, "kinds", "end", BAR_LEFT - 10, y + 24, bar->findings,
                  LONGEST_LABEL);
  put_bar (out, bar->findings ? "found" : "plain", y, BAR_HEIGHT,
           bar->value / scale, bar->value_text);
  if (bar->before_text)
    put_bar (out, "before", y + BAR_HEIGHT + 2, BEFORE_HEIGHT,
             bar->before / scale, bar->before_text);
  fputs ("</g>\n", out);
}

static size_t
panel_height (const struct wf_bar_panel *panel)
{
  return panel->count ? PANEL_HEADING_HEIGHT + panel->count * ROW_HEIGHT : 0;
}

static void
put_panel (FILE *out, const struct wf_bar_panel *panel, size_t top)
{
  size_t y = top + PANEL_HEADING_HEIGHT;

  wf_svg_label (out, "panel", "start", MARGIN, (double) top + 22, panel->title,
                SIZE_MAX);
  fprintf (out, "<path class=\"grid\" d=\"M%d %zuv%zu\"/>\n", BAR_LEFT, y - 4,
           panel->count * ROW_HEIGHT);
  for (size_t i = 0; i < panel->count; i++, y += ROW_HEIGHT)
    {
      const void *mark = wf_mark ();

      put_row (out, &panel->bars[i], panel->scale, (double) y);
      wf_release (mark);
    }
}

static void
put_legend (FILE *out, bool has_baseline)
{
  static const char *const keys[][2] = { { "found", "has a finding" },
                                         { "plain", "has none" },
                                         { "before", "the baseline" } };

  for (int i = 0; i < 2 + has_baseline; i++)
    {
      int x = MARGIN + i * LEGEND_PITCH;

      put_box (out, keys[i][0], x, 41, 10, 10);
      wf_svg_label (out, "key", "start", x + 16, 50, keys[i][1], SIZE_MAX);
    }
}

void
wf_ranking_save (const char *path, const struct wf_ranking *ranking)
{
  size_t height = HEADING_HEIGHT + MARGIN / 2, top = HEADING_HEIGHT;

  for (size_t i = 0; i < ranking->panel_count; i++)
    height += panel_height (&ranking->panels[i]);

  FILE *out = wf_svg_open (path, WIDTH, height, style);
  wf_svg_label (out, "title", "start", MARGIN, 28, ranking->title,
                LONGEST_TITLE);
  put_legend (out, ranking->has_baseline);
  for (size_t i = 0; i < ranking->panel_count; i++)
    if (ranking->panels[i].count)
      {
        put_panel (out, &ranking->panels[i], top);
        top += panel_height (&ranking->panels[i]);
      }
  wf_svg_close (out, path);
}
