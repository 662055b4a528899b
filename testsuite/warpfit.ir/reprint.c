/* Usage: reprint print|ssa|simplify < PTX

   Print the object on standard input from its IR.  Fail if any of it has to be
   copied because it is not understood.  */

#include "transform.h"

int
main (int argc, char **argv)
{
  char *text = NULL;
  size_t room;
  ssize_t size = getdelim (&text, &room, '\0', stdin);

  if (argc != 2 || size < 0)
    return 2;

  struct trip trip = transform (&(struct wf_ptx_object){ text, (size_t) size },
                                1, argv[1], stderr);
  fputs (trip.texts->text, stdout);
  wf_ir_close (trip.ir);
  free (text);
  return trip.refused != 0;
}
