/* Cut each file short after every byte.  What is left of a text may lose
   figures but must never show a wrong one, and what is left of a binary is an
   error.  */

#include <stdlib.h>
#include <string.h>

#include "check.h"
#include "readers/readers.h"

static bool
agrees (uint32_t part, uint32_t whole)
{
  return part == whole || part == WF_UNSTATED;
}

static bool
is_borne_out (const struct wf_record *part, const struct wf_reading *whole)
{
  for (size_t i = 0; i < whole->count; i++)
    {
      const struct wf_record *record = &whole->records[i];

      /* A linker further on replaces what ptxas or the PTX says.  */
      if (strcmp (part->name, record->name) == 0
          && (part->stated_by != record->stated_by
              || (agrees (part->arch, record->arch)
                  && agrees (part->registers, record->registers)
                  && agrees (part->static_shared, record->static_shared)
                  && agrees (part->spill_stores, record->spill_stores))))
        return true;
    }
  return false;
}

/* Return whether the first SIZE of BYTES are read as they should be.  */

static bool
try_cut (const char *bytes, size_t size, const struct wf_reading *whole,
         bool binary)
{
  struct wf_reading part;

  /* An exact copy lets the address sanitizer see a read past the end.  */
  char *copy = malloc (size);
  if (!copy)
    return false;

  bool read = wf_read_memory ("part", memcpy (copy, bytes, size), size, &part);
  bool ok = read ? !binary : part.error && part.count == 0;
  for (size_t i = 0; ok && i < part.count; i++)
    ok = is_borne_out (&part.records[i], whole);
  if (!ok)
    fprintf (stderr, "wrong after %zu bytes\n", size);
  wf_reading_free (&part);
  free (copy);
  return ok;
}

int
main (int argc, char **argv)
{
  static char bytes[1 << 16];

  for (int i = 1; i < argc; i++)
    {
      FILE *file = fopen (argv[i], "rb");
      struct wf_reading whole;

      if (!file)
        return 1;

      size_t size = fread (bytes, 1, sizeof bytes, file);
      bool binary = strstr (argv[i], ".cubin") || strstr (argv[i], ".fatbin");
      bool ok = wf_read_memory ("whole", bytes, size, &whole);
      for (size_t cut = 1; ok && cut < size; cut++)
        ok = try_cut (bytes, cut, &whole, binary);
      check (ok, "%s %s", basename (argv[i]),
             binary ? "is always an error" : "never gives a wrong figure");
      wf_reading_free (&whole);
      fclose (file);
    }
  return 0;
}
