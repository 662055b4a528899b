/* Making records, and naming what is in them.  */

#include "reader.h"

#include <stdlib.h>
#include <string.h>

#ifdef HAVE_LIBIBERTY_DEMANGLE_H
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

static const size_t figure_offsets[WF_FIGURES] = {
  offsetof (struct wf_record, registers),
  offsetof (struct wf_record, static_shared),
  offsetof (struct wf_record, barriers),
  offsetof (struct wf_record, stack),
  offsetof (struct wf_record, local),
  offsetof (struct wf_record, spill_stores),
  offsetof (struct wf_record, spill_loads),
  offsetof (struct wf_record, max_threads),
  offsetof (struct wf_record, required_threads),
  offsetof (struct wf_record, max_registers),
  offsetof (struct wf_record, min_blocks),
  offsetof (struct wf_record, gangs),
  offsetof (struct wf_record, workers),
  offsetof (struct wf_record, vector_length),
};

uint32_t *
wf_figure (struct wf_record *record, size_t index)
{
  return (uint32_t *) ((char *) record + figure_offsets[index]);
}

struct wf_record
wf_blank_record (enum wf_image_kind kind, enum wf_stated_by who)
{
  struct wf_record record
      = { .arch = WF_UNSTATED, .kind = kind, .stated_by = who };

  for (size_t i = 0; i < WF_FIGURES; i++)
    *wf_figure (&record, i) = WF_UNSTATED;
  return record;
}

/* All that a record says, with no padding, so that its bytes make a key.  */

struct statement
{
  uint64_t name;
  uint32_t arch, traits;
  uint32_t figures[WF_FIGURES];
};

bool
wf_add_record (struct wf_reader *reader, const struct wf_record *record,
               uint64_t order)
{
  struct wf_entry entry = { *record, order };
  struct statement said = {
    .name = (uintptr_t) record->name,
    .arch = record->arch,
    .traits = (uint32_t) record->arch_suffix << 16 | record->stated_by << 8
              | record->model << 4 | (uint32_t) record->unlinked << 2
              | (uint32_t) record->loop_without_simd << 1 | record->serial_loop,
  };

  for (size_t i = 0; i < WF_FIGURES; i++)
    said.figures[i] = *wf_figure (&entry.record, i);
  if (wf_map_find (&reader->distinct, (const char *) &said, sizeof said))
    return true;
  if (reader->entry_count == WF_MAX_RECORDS)
    return wf_fail (reader, "it passes the limit of %d kernels",
                    WF_MAX_RECORDS);

  const char *key = wf_keep_text (reader, (const char *) &said, sizeof said);
  if (!key
      || !wf_reserve (reader, &reader->entries, &reader->entry_room,
                      reader->entry_count + 1, sizeof entry))
    return false;
  reader->entries[reader->entry_count++] = entry;
  return wf_map_set (&reader->distinct, key, sizeof said, 0)
         || wf_out_of_memory (reader);
}

const char *
wf_parse_arch (const char *text, struct wf_record *record)
{
  uint32_t arch = 0;

  if (strncmp (text, "sm", 2) == 0)
    text += 2;
  else if (strncmp (text, "compute", 7) == 0)
    text += 7;
  else
    return NULL;

  /* Forums take the underscore for markup, and drop or escape it.  */
  text += *text == '\\';
  text += *text == '_';
  for (; *text >= '0' && *text <= '9' && arch < 10000; text++)
    arch = arch * 10 + (uint32_t) (*text - '0');
  if (arch < 10 || arch >= 10000)
    return NULL;
  record->arch = arch;
  record->arch_suffix = '\0';
  if (*text == 'a' || *text == 'f')
    record->arch_suffix = *text++;
  return text;
}

void
wf_drop_reserved_shared (struct wf_record *record)
{
  if (record->arch != WF_UNSTATED && record->arch >= 90
      && record->static_shared != WF_UNSTATED
      && record->static_shared >= WF_RESERVED_SHARED)
    record->static_shared -= WF_RESERVED_SHARED;
}

char *
wf_demangle (const char *name)
{
  /* CUDA 2 put this in front of the mangled name.  */
  static const char old_prefix[] = "__globfunc_";

  if (strncmp (name, old_prefix, sizeof old_prefix - 1) == 0)
    name += sizeof old_prefix - 1;
  if (strncmp (name, "_Z", 2) != 0)
    return NULL;
  return cplus_demangle_v3 (name, DMGL_PARAMS | DMGL_ANSI);
}

const char *
wf_stated_by_name (enum wf_stated_by who)
{
  static const char *const names[] = {
    [WF_BY_PTXAS] = "ptxas",
    [WF_BY_NVLINK] = "nvlink",
    [WF_BY_CUOBJDUMP] = "cuobjdump",
    [WF_BY_DRIVER] = "driver",
    [WF_BY_CUBIN] = "cubin",
    [WF_BY_PTX] = "ptx",
    [WF_BY_GCC] = "gcc",
  };

  return names[who];
}
