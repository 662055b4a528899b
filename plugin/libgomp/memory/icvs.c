/* The internal control variables that libgomp 14 keeps on a GPU.  */

#include "libgomp/memory/icvs.h"

#include <string.h>

/* Return whether OBJECT uses the routine NAME, or its forms for Fortran.  The
   device's libgomp mentions them only in the objects that define them.  */

static bool
uses (const struct wf_ptx_object *object, const char *name)
{
  static const char marker[] = "FUNCTION DEF: ";
  const char *text = object->text, *end = text + object->size;
  size_t length = strlen (name), before = strlen (marker);
  bool mentioned = false;

  for (const char *at = text;
       (at = memmem (at, (size_t) (end - at), name, length)); at += length)
    {
      if ((size_t) (at - text) >= before
          && memcmp (at - before, marker, before) == 0)
        return false;
      mentioned = true;
    }
  return mentioned;
}

static bool
sets_icvs (const struct wf_gomp_image *data)
{
  for (unsigned i = 0; i < data->object_count; i++)
    if (uses (&data->objects[i], "omp_set_num_teams")
        || uses (&data->objects[i], "omp_set_teams_thread_limit")
        || uses (&data->objects[i], "omp_set_default_device"))
      return true;
  return false;
}

/* libgomp reads those of one image only.  If it is not the one that we know,
   the address differs, and the copy is made.  */

void
wf_icvs_note_image (const struct wf_image *image)
{
  struct wf_icvs *icvs = &image->gpu->icvs;
  struct wf_gomp_range range = image->icvs;

  if (!icvs->address && range.end - range.start == sizeof icvs->values
      && !sets_icvs (image->data))
    icvs->address = range.start;
}

void
wf_icvs_forget_image (const struct wf_image *image)
{
  struct wf_icvs *icvs = &image->gpu->icvs;

  if (icvs->address == image->icvs.start)
    {
      icvs->known = false;
      icvs->address = 0;
    }
}

static struct wf_icvs *
find_icvs (int ordinal, const void *address, size_t size)
{
  struct wf_gpu *gpu
      = size == sizeof gpu->icvs.values ? wf_gpu_find (ordinal) : NULL;

  return gpu && address && gpu->icvs.address == (uintptr_t) address ? &gpu->icvs
                                                                    : NULL;
}

void
wf_icvs_note_upload (int ordinal, const void *to, const void *from, size_t size)
{
  struct wf_icvs *icvs = find_icvs (ordinal, to, size);

  if (icvs)
    {
      memcpy (icvs->values, from, size);
      icvs->known = true;
    }
}

bool
wf_icvs_read (int ordinal, void *to, const void *from, size_t size)
{
  const struct wf_icvs *icvs = find_icvs (ordinal, from, size);

  if (!icvs || !icvs->known)
    return false;
  memcpy (to, icvs->values, size);
  return true;
}
