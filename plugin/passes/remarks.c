/* The passes as users name them, and their remarks in words.  */

#include <stdlib.h>
#include <unistd.h>

#include "passes/passes.h"
#include "support/text.h"

const char *
wf_parse_passes (const char *list, uint32_t *set)
{
  for (*set = 0; *(list += strspn (list, ", "));)
    {
      size_t length = strcspn (list, ", ");
      enum wf_pass pass = 0;

      while (strlen (wf_pass_name (pass)) != length
             || strncasecmp (list, wf_pass_name (pass), length) != 0)
        if (++pass == WF_PASSES)
          return list;
      *set |= 1u << pass;
      list += length;
    }
  return NULL;
}

void
wf_list_passes (char text[WF_REMARK_SIZE])
{
  for (enum wf_pass pass = 0; pass < WF_PASSES; pass++)
    text = stpcpy (stpcpy (text, !pass                   ? ""
                                 : pass + 1 == WF_PASSES ? " or "
                                                         : ", "),
                   wf_pass_name (pass));
}

bool
wf_environment_bounds_teams (unsigned major)
{
  for (char **variable = environ; major >= 13 && variable && *variable;
       variable++)
    if (wf_starts_with (*variable, "OMP_NUM_TEAMS")
        || wf_starts_with (*variable, "OMP_TEAMS_THREAD_LIMIT"))
      return true;
  return false;
}

bool
wf_remark_is_news (const char *key)
{
  return !key
         || (strcmp (key, wf_reason_key (WF_REASON_NOTHING_TO_DO)) != 0
             && strcmp (key, wf_reason_key (WF_REASON_TURNED_OFF)) != 0);
}

static const char *
what_was_done (const struct wf_pass_kernel *kernel, enum wf_pass pass)
{
  switch (pass)
    {
    case WF_PASS_SPMD:
      return kernel->mapping == WF_MAPPING_FLAT
                 ? "re-mapped, with an iteration to a lane"
                 : "re-mapped, with a team to a block";
    case WF_PASS_PACK:
      return "its gangs can share blocks";
    case WF_PASS_GLOBAL:
      return "its accesses of mapped data say that they are global";
    case WF_PASS_REFIT:
      return "its registers were bounded, to suit its compiled-in size";
    case WF_PASS_PRUNE:
      return "the code that it no longer needs is not linked";
    default:
      return "applied";
    }
}

void
wf_remark_text (const struct wf_pass_kernel *kernel, enum wf_pass pass,
                char text[WF_REMARK_SIZE])
{
  const struct wf_remark *remark = &kernel->remarks[pass];

  if (!remark->applied)
    snprintf (text, WF_REMARK_SIZE, "not applied, since %s%s%.200s%s",
              wf_reason_text (remark->reason), remark->name ? " ('" : "",
              remark->name ? remark->name : "", remark->name ? "')" : "");
  else if (pass == WF_PASS_SUMS)
    snprintf (text, WF_REMARK_SIZE,
              "%u %s rewritten, from a compare-and-swap loop or a lock",
              kernel->sums, kernel->sums == 1 ? "update was" : "updates were");
  else
    snprintf (text, WF_REMARK_SIZE, "%s", what_was_done (kernel, pass));
}
