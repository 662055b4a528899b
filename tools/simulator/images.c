/* Watching a program register its offload images.  The simulator is
   preloaded, so these calls reach it on their way to libgomp.  */

#include "simulator/images.h"

#include "simulator/libgomp.h"
#include "simulator/driver/objects.h"

#include <stdlib.h>
#include <string.h>

enum
{
  TARGET_NVPTX = 5,

  /* The upper half of an image's version.  */
  FORMAT_GCC_13 = 2,
  FORMAT_GCC_14 = 3
};

#define LINK_FLAG (~(SIZE_MAX >> 1))

struct host_table
{
  wf_sim_region_fn *const *regions, *const *regions_end;
  const struct
  {
    char *address;
    size_t size;
  } * variables, *variables_end;
};

typedef void register_fn (unsigned, const void *, int, const void *);

WF_SIM_EXPORT register_fn GOMP_offload_register_ver;
WF_SIM_EXPORT register_fn GOMP_offload_unregister_ver;

static struct wf_sim_image *images;
static uint64_t images_seen;

static void
free_image (struct wf_sim_image *image)
{
  for (size_t i = 0; i < image->code->variable_count; i++)
    free (image->variables[i].initial);
  free (image);
}

static bool
remember_value (struct wf_sim_host_variable *variable)
{
  const char *bytes = variable->address;

  if (variable->is_link || variable->size == 0
      || (!*bytes && memcmp (bytes, bytes + 1, variable->size - 1) == 0))
    return true;
  variable->initial = malloc (variable->size);
  if (variable->initial)
    memcpy (variable->initial, bytes, variable->size);
  return variable->initial != NULL;
}

static struct wf_sim_image *
new_image (unsigned format, const struct host_table *table, const char *data)
{
  /* From GCC 13 a word of requirements comes first.  */
  const struct wf_sim_image_code *code
      = (const void *) (data + (format >= FORMAT_GCC_13 ? sizeof (void *) : 0));

  /* libgomp will refuse an image that does not match its table.  */
  if (table->regions_end - table->regions != code->kernel_count
      || table->variables_end - table->variables != code->variable_count)
    return NULL;

  struct wf_sim_image *image = calloc (
      1, sizeof *image + code->variable_count * sizeof *image->variables);
  if (!image)
    return NULL;
  image->host_table = table;
  image->code = code;
  image->has_shared_heap = format >= FORMAT_GCC_14;
  image->regions = table->regions;
  for (size_t i = 0; i < code->variable_count; i++)
    {
      size_t size = table->variables[i].size;

      image->variables[i] = (struct wf_sim_host_variable){
        table->variables[i].address, size & ~LINK_FLAG, size & LINK_FLAG, NULL
      };
      if (!remember_value (&image->variables[i]))
        {
          free_image (image);
          return NULL;
        }
    }
  return image;
}

void
GOMP_offload_register_ver (unsigned version, const void *host_table, int type,
                           const void *data)
{
  register_fn *real = wf_sim_libgomp (WF_SIM_GOMP_REGISTER);
  struct wf_sim_image *image = type == TARGET_NVPTX
                                   ? new_image (version >> 16, host_table, data)
                                   : NULL;

  if (image)
    {
      pthread_mutex_lock (&wf_sim_lock);
      image->number = ++images_seen;
      image->next = images;
      images = image;
      pthread_mutex_unlock (&wf_sim_lock);
    }
  if (real)
    real (version, host_table, type, data);
}

void
GOMP_offload_unregister_ver (unsigned version, const void *host_table, int type,
                             const void *data)
{
  register_fn *real = wf_sim_libgomp (WF_SIM_GOMP_UNREGISTER);

  if (real)
    real (version, host_table, type, data);
  if (type != TARGET_NVPTX)
    return;

  pthread_mutex_lock (&wf_sim_lock);
  struct wf_sim_image **link = &images;
  while (*link && (*link)->host_table != host_table)
    link = &(*link)->next;
  if (*link)
    {
      struct wf_sim_image *image = *link;

      *link = image->next;
      free_image (image);
    }
  pthread_mutex_unlock (&wf_sim_lock);
}

uint64_t
wf_sim_image_of_texts (const char *const *origins, size_t count)
{
  for (const struct wf_sim_image *image = images; image; image = image->next)
    for (size_t i = 0; i < count && i < image->code->text_count; i++)
      if (origins[i] == image->code->texts[i].text)
        return image->number;
  return 0;
}

static bool
has_kernels_of (const struct wf_linked_code *program,
                const struct wf_sim_image_code *code)
{
  for (size_t i = 0; i < code->kernel_count; i++)
    if (!wf_find_definition (program, code->kernels[i].name))
      return false;
  return code->kernel_count != 0;
}

/* Add the lines of TEXT to LINES, or if COUNTS only count those it lacks.  */

static size_t
visit_lines (struct wf_map *lines, const char *text, bool counts)
{
  size_t missing = 0;

  for (const char *end; *text; text = end + (*end != '\0'))
    {
      end = strchrnul (text, '\n');
      if (counts)
        missing += !wf_map_find (lines, text, (size_t) (end - text));
      else
        wf_map_set (lines, text, (size_t) (end - text), 0);
    }
  return missing;
}

/* Return how many lines are in only one of PROGRAM and CODE, in the module
   with the kernels.  A pass may have dropped any other.  */

static size_t
distance (const struct wf_linked_code *program,
          const struct wf_sim_image_code *code)
{
  const char *kernel = code->kernels[0].name;
  const char *texts[2] = {
    program->modules.items[wf_find_definition (program, kernel)->module].text, ""
  };
  size_t missing = 0;

  for (size_t i = 0; i < code->text_count && !*texts[1]; i++)
    if (strstr (code->texts[i].text, kernel))
      texts[1] = code->texts[i].text;
  for (int side = 0; side < 2; side++)
    {
      struct wf_map lines = { 0 };

      visit_lines (&lines, texts[side], false);
      missing += visit_lines (&lines, texts[!side], true);
      wf_map_clear (&lines);
    }
  return missing;
}

/* Two libraries can have kernels of the same names.  */

uint64_t
wf_sim_image_of_program (const struct wf_linked_code *program)
{
  const struct wf_sim_image *best = NULL;

  for (const struct wf_sim_image *image = images; image; image = image->next)
    if (has_kernels_of (program, image->code)
        && (!best
            || distance (program, image->code)
                   < distance (program, best->code)))
      best = image;
  return best ? best->number : 0;
}

const struct wf_sim_image *
wf_sim_image (uint64_t number)
{
  const struct wf_sim_image *image = images;

  while (image && image->number != number)
    image = image->next;
  return image;
}
