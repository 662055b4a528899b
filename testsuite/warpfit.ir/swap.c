/* A library to preload.  It gives libgomp, in place of each image, the text
   that the IR prints for it.  SWAP_DEPTH is as for reprint.c.  With
   SWAP_FOLDER, it saves the image's objects there instead, and ends the
   program.  */

#include <dlfcn.h>
#include <unistd.h>

#include "libgomp/abi.h"
#include "transform.h"

static void
save (const struct wf_gomp_image *image, const char *folder)
{
  for (unsigned i = 0; i < image->object_count; i++)
    {
      char name[4096];

      snprintf (name, sizeof name, "%s/%03u.ptx", folder, i);

      FILE *out = fopen (name, "w");
      if (!out || fputs (image->objects[i].text, out) < 0 || fclose (out))
        abort ();
    }
  _exit (0);
}

/* It is kept here so that it is not taken for a leak.  */

static struct trip trip;

void
GOMP_offload_register_ver (unsigned version, const void *host, int type,
                           void **data)
{
  /* From GCC 13 on, a word of requirements comes first.  */
  struct wf_gomp_image *image = (void *) (data + (version >> 16 >= 2));
  void (*next) (unsigned, const void *, int, void *)
      = dlsym (RTLD_NEXT, __func__);

  if (getenv ("SWAP_FOLDER"))
    save (image, getenv ("SWAP_FOLDER"));
  trip = transform (image->objects, image->object_count, getenv ("SWAP_DEPTH"),
                    stderr);
  fprintf (stderr, "%zu functions, %zu refused\n", trip.functions,
           trip.refused);

  static struct
  {
    void *requirements;
    struct wf_gomp_image image;
  } copy;
  copy.requirements = *data;
  copy.image = *image;
  copy.image.objects = trip.texts;
  next (version, host, type,
        version >> 16 >= 2 ? (void *) &copy : (void *) &copy.image);
}
