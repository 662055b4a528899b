/* Which of a kernel's images a GPU runs, by the rules of binary and PTX
   compatibility in the CUDA Programming Guide.  */

#include "warpfit/assess/images.h"

#include <stdlib.h>
#include <string.h>

#include "warpfit/assess/target.h"
#include "warpfit/command.h"
#include "warpfit/render/record.h"

uint32_t
wf_built_for (const struct wf_record *image)
{
  /* Toolkits 12.8 and 12.9 called sm_110 sm_101.  */
  return image->arch == 101 ? 110 : image->arch;
}

enum wf_compatibility
wf_image_compatibility (const struct wf_record *image,
                        const struct wf_arch *arch)
{
  uint32_t built = wf_built_for (image), own = wf_arch_number (arch);
  bool same_major = built / 10 == arch->major;

  if (built == WF_UNSTATED)
    return WF_COMPAT_UNSTATED;

  /* The suffix 'a' asks for that very capability, and 'f' for its family.  */
  if (built > own || (image->arch_suffix == 'a' && built != own)
      || (image->arch_suffix == 'f' && !same_major))
    return WF_COMPAT_NEVER;
  if (image->kind == WF_IMAGE_PTX)
    return WF_COMPAT_PTX;
  if (!same_major)
    return WF_COMPAT_NEVER;

  const struct wf_arch *row = wf_arch_find (built / 10, built % 10);
  if (built != own && (arch->tegra || (row && row->tegra)))
    return WF_COMPAT_UNPROMISED;
  return WF_COMPAT_NATIVE;
}

/* Return a number that is higher for an image that the driver prefers: the
   nearest of a kind, and then the most specific.  Zero never runs.  */

static uint64_t
rank (const struct wf_record *image, const struct wf_arch *arch)
{
  uint64_t fit = wf_image_compatibility (image, arch);
  uint64_t specific = image->arch_suffix == 'a' ? 2 : image->arch_suffix == 'f';

  return fit ? fit << 40 | (uint64_t) wf_built_for (image) << 2 | specific : 0;
}

static int
by_place (const struct wf_record *a, const struct wf_record *b)
{
  return (a > b) - (a < b);
}

static int
by_name (const void *left, const void *right)
{
  const struct wf_record *const *a = left, *const *b = right;
  int order = strcmp ((*a)->name, (*b)->name);

  return order ? order : by_place (*a, *b);
}

static int
by_first_image (const void *left, const void *right)
{
  const struct wf_image_choice *a = left, *b = right;
  int order = by_place (a->images[0], b->images[0]);

  return order ? order : by_place (a->image, b->image);
}

static bool
lists_target (const struct wf_image_choice *choice,
              const struct wf_record *image)
{
  for (size_t i = 0; i < choice->image_count; i++)
    if (choice->images[i]->arch == image->arch
        && choice->images[i]->arch_suffix == image->arch_suffix
        && choice->images[i]->kind == image->kind)
      return true;
  return false;
}

/* Put the choices for the COUNT IMAGES of one name in INPUT at NEXT, and return
   their end.  */

static struct wf_image_choice *
choose_for_name (const struct wf_input_file *input,
                 const struct wf_record **images, size_t count,
                 const struct wf_arch *arch, struct wf_image_choice *next)
{
  struct wf_image_choice choice
      = { .file = input->path,
          .input = input,
          .images = wf_alloc (count, sizeof (void *)) };
  uint64_t best = 0;

  for (size_t i = 0; i < count; i++)
    {
      if (!lists_target (&choice, images[i]))
        choice.images[choice.image_count++] = images[i];
      if (rank (images[i], arch) > best)
        best = rank (images[i], arch);
    }
  if (!best)
    *next++ = choice;
  for (size_t i = 0; best && i < count; i++)
    if (rank (images[i], arch) == best)
      {
        choice.image = images[i];
        *next++ = choice;
      }
  return next;
}

/* Likewise for a whole file.  */

static struct wf_image_choice *
choose_for_file (const struct wf_input_file *input, const struct wf_arch *arch,
                 struct wf_image_choice *next)
{
  size_t count = input->reading.count;
  const struct wf_record **images = wf_alloc (count, sizeof (void *));
  struct wf_image_choice *first = next;

  for (size_t i = 0; i < count; i++)
    images[i] = &input->reading.records[i];
  qsort (images, count, sizeof (void *), by_name);

  for (size_t start = 0, end = 0; start < count; start = end)
    {
      while (end < count && !strcmp (images[end]->name, images[start]->name))
        end++;
      next = choose_for_name (input, images + start, end - start, arch, next);
    }
  qsort (first, (size_t) (next - first), sizeof *first, by_first_image);
  return next;
}

struct wf_image_choice *
wf_choose_images (const struct wf_inputs *inputs, const struct wf_arch *arch,
                  size_t *count)
{
  size_t records = 0;

  for (size_t i = 0; i < inputs->count; i++)
    records += inputs->each[i].reading.count;

  struct wf_image_choice *choices = wf_alloc (records, sizeof *choices);
  struct wf_image_choice *end = choices;
  for (size_t i = 0; i < inputs->count; i++)
    end = choose_for_file (&inputs->each[i], arch, end);
  *count = (size_t) (end - choices);
  return choices;
}

enum wf_image_status
wf_image_status (const struct wf_image_choice *choice,
                 const struct wf_record *image, const struct wf_arch *arch)
{
  enum wf_compatibility fit = wf_image_compatibility (image, arch);

  if (fit == WF_COMPAT_NEVER)
    return WF_STATUS_NEVER_RUNS;
  if (rank (image, arch) < rank (choice->image, arch))
    return WF_STATUS_UNUSED;
  return fit >= WF_COMPAT_PTX ? WF_STATUS_RUNS : WF_STATUS_MAY_RUN;
}

const char *
wf_image_status_text (enum wf_image_status status, bool several)
{
  static const char *const texts[][2]
      = { [WF_STATUS_RUNS] = { "runs", "run" },
          [WF_STATUS_MAY_RUN] = { "may run", "may run" },
          [WF_STATUS_UNUSED] = { "unused", "unused" },
          [WF_STATUS_NEVER_RUNS] = { "never runs", "never run" } };

  return texts[status][several];
}

const char *
wf_image_name (const struct wf_record *image)
{
  const char *arch = wf_record_arch (image);

  return wf_format ("%s%s", arch ? arch : "an unstated architecture",
                    image->kind == WF_IMAGE_PTX ? " PTX" : "");
}

const char *
wf_build_advice (const struct wf_record *image, const struct wf_arch *arch)
{
  if (image->model != WF_OFFLOAD_NONE && arch->major < 3)
    return "GCC compiles only for sm_30 and later";

  /* GCC knows few architectures, and this flag picks the best of them.  */
  const char *flag = image->model == WF_OFFLOAD_NONE
                         ? "nvcc -arch"
                         : "gcc -foffload-options=nvptx-none=-march-map";

  return wf_format ("build for sm_%u (%s=sm_%u)", wf_arch_number (arch), flag,
                    wf_arch_number (arch));
}
