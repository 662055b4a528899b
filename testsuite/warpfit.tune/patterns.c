/* Which kernels a pattern picks.  The symbols are those of g++ and gfortran
   12, and their names are c++filt's.  */

#include <stdlib.h>
#include <string.h>

#include "check.h"
#include "support/function-name.h"
#include "tune/profile/patterns.h"

static const struct
{
  const char *symbol, *name;
} functions[] = {
  { "_Z5scalePfi", "scale" },
  { "_ZL6hiddeni", "hidden" },
  { "_ZN2nsL2stEv", "ns::st" },
  { "_ZN2ns3sumIfEET_PS1_i", "ns::sum" },
  { "_ZN2ns6taggedB5cxx11Ev", "ns::tagged" },
  { "_ZN2ns2OpIL4Kind1EJi4CellS2_EE3runEv", "ns::Op::run" },
  { "_ZN2ns2OpILNS_4KindE1EE3runEv", "ns::Op::run" },
  { "_ZNK2ns4GridIA4_dLi1EE5relaxEv", "ns::Grid::relax" },
  { "_ZNK2ns4GridIPNS0_I4CellLi2EEELin3EE5relaxEv", "ns::Grid::relax" },
  { "_ZNK2ns4GridISt6vectorI4CellSaIS2_EELi16EE5relaxEv", "ns::Grid::relax" },
  { "_ZZ5outervENKUliE_clEi", "outer" },
  { "__grid_MOD_relax", "grid::relax" },
  { "ext_", "ext" },
};

static const struct
{
  const char *pattern, *kernel;
  bool picks;
} picks[] = {
  { "sum", "_ZN2ns3sumIfEET_PS1_i$_omp_fn$0", true },
  { "ns::s*", "_ZN2ns3sumIfEET_PS1_i$_omp_fn$0", true },
  { "ns", "_ZN2ns3sumIfEET_PS1_i$_omp_fn$0", false },
  { "um", "_ZN2ns3sumIfEET_PS1_i$_omp_fn$0", false },
  { "Cell", "_Z4move4Cell$_omp_fn$0", false },
  { "Grid::relax", "_ZNK2ns4GridIA4_dLi1EE5relaxEv$_omp_fn$2", true },
  { "relax", "__grid_MOD_relax$_omp_fn$0", true },
  { "ext", "ext_$_omp_fn$0", true },
  { "relax", "relax$0$_omp_fn$0", true },
  { "relax", "relax2$0$_omp_fn$0", false },
  { "grid::relax", "__grid_MOD_relax$constprop$0$_omp_fn$1", true },
  { "MAIN__", "MAIN__$_omp_fn$0", true },
  { "[", "main$_omp_fn$0", false },
};

/* Return whether each start of SYMBOL has a name that is no longer than NAME.
   Each is a block of its own, so that a sanitizer sees a read past it.  */

static bool
survives_cuts (const char *symbol, const char *name)
{
  bool survives = true;

  for (size_t length = 0; symbol[length]; length++)
    {
      char *start = strndup (symbol, length);
      char *found = wf_function_name (start);

      survives &= !found || symbol[1] != 'Z' || strlen (found) <= strlen (name);
      free (found);
      free (start);
    }
  return survives;
}

int
main (void)
{
  for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
    {
      const char *symbol = functions[i].symbol, *name = functions[i].name;
      char *found = wf_function_name (symbol);

      check (found && strcmp (found, name) == 0, "%s is %s", symbol, name);
      check (survives_cuts (symbol, name), "%s may be cut short", symbol);
      free (found);
    }
  for (size_t i = 0; i < sizeof picks / sizeof *picks; i++)
    check (wf_pattern_matches (picks[i].pattern, picks[i].kernel)
               == picks[i].picks,
           "'%s' %s %s", picks[i].pattern,
           picks[i].picks ? "picks" : "does not pick", picks[i].kernel);
}
