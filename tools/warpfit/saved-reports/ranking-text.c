/* Drawing a ranking in the terminal.  */

#include <langinfo.h>
#include <math.h>
#include <string.h>

#include "warpfit/render/text.h"
#include "warpfit/saved-reports/ranking.h"

enum
{
  COLUMNS = 24,
  EIGHTHS = 8, /* The widths that a character can show.  */
  VALUE_WIDTH = 21
};

struct bar_glyphs
{
  const char *parts[EIGHTHS + 1];
};

static const struct bar_glyphs unicode
    = { { " ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█" } };
static const struct bar_glyphs unicode_before
    = { { " ", "░", "░", "░", "░", "░", "░", "░", "░" } };
static const struct bar_glyphs ascii
    = { { " ", "|", "|", "|", "#", "#", "#", "#", "#" } };
static const struct bar_glyphs ascii_before
    = { { " ", "-", "-", "-", "-", "-", "-", "-", "-" } };

/* Print a bar for SHARE of the full length, and then TEXT.  */

static void
print_bar (const struct bar_glyphs *glyphs, enum wf_style style, double share,
           const char *text)
{
  /* Rounded up, so that what has a cost is never drawn as nothing.  */
  int left = (int) ceil (share * COLUMNS * EIGHTHS);
  const char *bar = "";

  for (int column = 0; column < COLUMNS; column++)
    {
      int part = left < EIGHTHS ? left : EIGHTHS;

      bar = wf_format ("%s%s", bar, glyphs->parts[part]);
      left -= part;
    }
  wf_put_styled (style, bar);
  printf (" %*s  ", VALUE_WIDTH, text);
}

static void
print_panel (const struct wf_bar_panel *panel, bool utf8)
{
  putchar ('\n');
  wf_put_styled (WF_STRONG, panel->title);
  putchar ('\n');
  for (size_t i = 0; i < panel->count; i++)
    {
      const struct wf_bar *bar = &panel->bars[i];
      const void *mark = wf_mark ();

      print_bar (utf8 ? &unicode : &ascii,
                 bar->findings ? WF_CAUTION : WF_CURVE,
                 bar->value / panel->scale, bar->value_text);
      wf_put_styled (WF_PLAIN, bar->label);
      if (bar->findings)
        wf_put_styled (WF_CAUTION, wf_format (" [%s]", bar->findings));
      putchar ('\n');
      if (bar->before_text)
        {
          print_bar (utf8 ? &unicode_before : &ascii_before, WF_FAINT,
                     bar->before / panel->scale, bar->before_text);
          wf_put_styled (WF_FAINT, "  in the baseline");
          putchar ('\n');
        }
      wf_release (mark);
    }
}

void
wf_ranking_print (const struct wf_ranking *ranking)
{
  bool utf8 = strcmp (nl_langinfo (CODESET), "UTF-8") == 0;

  for (size_t i = 0; i < ranking->panel_count; i++)
    if (ranking->panels[i].count)
      print_panel (&ranking->panels[i], utf8);
}
