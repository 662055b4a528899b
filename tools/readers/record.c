/* Making records, and naming what is in them.  */

#include "readers/reader.h"

#include <string.h>

const struct wf_record wf_unstated_record
    = { .arch = WF_UNSTATED, WF_EACH_FIGURE (WF_FIGURE_UNSTATED) };

/* All that a record says, with no padding, so that its bytes make a key.  */

struct record_key
{
  uint64_t name;
  uint32_t arch, traits;
  uint32_t figures[WF_FIGURES];
  uint32_t required_block[3], cluster[3], launch_block[3];
};

static struct record_key
key_of (const struct wf_record *record)
{
#define VALUE(member) record->member,
  struct record_key key = {
    .name = (uintptr_t) record->name,
    .arch = record->arch,
    .traits = (uint32_t) record->arch_suffix << 16
              | (uint32_t) record->blocks_are_clusters << 15
              | record->stated_by << 8 | (uint32_t) record->stack_unbounded << 7
              | (uint32_t) record->uses_dynamic_shared << 6 | record->model << 4
              | (uint32_t) record->explicit_cluster << 3
              | (uint32_t) record->unlinked << 2,
    .figures = { WF_EACH_FIGURE (VALUE) },
  };

  memcpy (key.required_block, record->required_block,
          sizeof key.required_block);
  memcpy (key.cluster, record->cluster, sizeof key.cluster);
  memcpy (key.launch_block, record->launch_block, sizeof key.launch_block);
  return key;
}

/* Most kernels have one record.  The index of the first is stored just before
   the name's text, so that only later ones need the hash table.  */

struct kept_name
{
  size_t first; /* One more than the index of that entry, or 0.  */
  char text[];
};

const char *
wf_keep_name (struct wf_reader *reader, const char *text, size_t length)
{
  const struct wf_slot *slot = wf_map_find (&reader->names, text, length);

  if (slot)
    return slot->key;

  struct kept_name *name = wf_keep (reader, sizeof *name + length + 1);
  if (!name)
    return NULL;
  memcpy (name->text, text, length);
  if (wf_map_set (&reader->names, name->text, length, 0))
    return name->text;
  wf_out_of_memory (reader);
  return NULL;
}

/* Set *FRESH to whether no entry says what RECORD does, and if so note that one
   is about to.  */

static bool
note_key (struct wf_reader *reader, const struct wf_record *record, bool *fresh)
{
  struct kept_name *name
      = (struct kept_name *) (record->name - offsetof (struct kept_name, text));

  *fresh = name->first == 0;
  if (*fresh)
    {
      name->first = reader->entry_count + 1;
      return true;
    }

  struct record_key said = key_of (record);
  struct record_key first = key_of (&reader->entries[name->first - 1].record);
  *fresh
      = memcmp (&said, &first, sizeof said) != 0
        && !wf_map_find (&reader->distinct, (const char *) &said, sizeof said);
  if (!*fresh)
    return true;

  const char *kept = wf_keep_text (reader, (const char *) &said, sizeof said);
  return kept
         && (wf_map_set (&reader->distinct, kept, sizeof said, 0)
             || wf_out_of_memory (reader));
}

bool
wf_add_record (struct wf_reader *reader, const struct wf_record *record,
               uint64_t order)
{
  bool fresh;

  if (!wf_reserve (reader, &reader->entries, &reader->entry_room,
                   reader->entry_count + 1, sizeof *reader->entries)
      || !note_key (reader, record, &fresh))
    return false;
  if (fresh)
    reader->entries[reader->entry_count++]
        = (struct wf_entry){ *record, order };
  return reader->entry_count <= WF_MAX_RECORDS
         || wf_fail (reader, "it passes the limit of %d kernels",
                     WF_MAX_RECORDS);
}

const char *
wf_parse_arch (const char *text, uint32_t *number, char *suffix)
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
  *number = arch;
  *suffix = '\0';
  if (*text == 'a' || *text == 'f')
    *suffix = *text++;
  return text;
}

uint32_t
wf_shape_size (const uint32_t shape[3])
{
  uint32_t size;

  return __builtin_mul_overflow (shape[0], shape[1], &size)
                 || __builtin_mul_overflow (size, shape[2], &size) || size == 0
             ? WF_UNSTATED
             : size;
}

void
wf_drop_reserved_shared (struct wf_record *record)
{
  if (record->arch != WF_UNSTATED && record->arch >= 90
      && record->static_shared != WF_UNSTATED)
    record->static_shared = wf_without_reserve (record->static_shared);
}

void
wf_note_callee_frame (struct wf_record *record, uint32_t frame)
{
  if (frame == WF_UNSTATED || frame <= record->stack)
    return;
  record->stack = wf_add_figures (record->stack, frame);
  record->stack_unbounded = true;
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
    [WF_BY_NSIGHT] = "nsight",
  };

  return names[who];
}
