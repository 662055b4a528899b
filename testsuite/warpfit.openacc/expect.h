/* What the programs of this folder share.  Each prints "right" if every result
   is what the host works out.  */

#include <stdio.h>

#define QUOTED(...) _Pragma (#__VA_ARGS__)
#define PRAGMA(...) QUOTED (__VA_ARGS__)
#define CASE static __attribute__ ((noinline, noclone)) void
#define EXPECT(condition) expect (condition, __func__, #condition)

static int wrong;

static void
expect (int holds, const char *function, const char *condition)
{
  if (!holds && wrong++ < 10)
    printf ("%s: not %s\n", function, condition);
}

static int
verdict (void)
{
  if (!wrong)
    puts ("right");
  return wrong != 0;
}
