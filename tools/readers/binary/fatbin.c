/* Reading a fatbin: cubins and PTX for several architectures, each perhaps
   compressed.  The layout was seen in the output of CUDA 12.0 and 13.0.  */

#include <inttypes.h>
#include <lz4.h>
#include <stdlib.h>
#include <zstd.h>

#include "readers/binary/binary.h"
#include "readers/ptx-file/ptx.h"

enum
{
  HEADER_SIZE = 16,
  MIN_ENTRY_HEADER = 48, /* Up to the flags, which every version has.  */
  FULL_ENTRY_HEADER = 64,

  KIND_PTX = 1,
  KIND_CUBIN = 2,
  KIND_LTO = 8,

  FLAG_LZ4 = 0x2000,
  FLAG_ZSTD = 0x8000,
  FLAG_SPECIFIC = 0x100000, /* The suffix "a".  */
  FLAG_FAMILY = 0x200000    /* The suffix "f".  */
};

struct entry
{
  unsigned kind;
  uint32_t arch;
  uint64_t flags;
  struct wf_bytes stored;
  uint64_t full_size;
};

/* Take the next entry off the front of *REST.  */

static bool
next_entry (struct wf_bytes *rest, struct entry *entry)
{
  const char *p = rest->start;

  if (rest->size < MIN_ENTRY_HEADER)
    return false;

  uint64_t header_size = wf_little_endian (p + 4, 4),
           padded = wf_little_endian (p + 8, 8);
  if (header_size < MIN_ENTRY_HEADER || !wf_holds (*rest, header_size, padded))
    return false;

  *entry = (struct entry){
    .kind = (unsigned) wf_little_endian (p, 2),
    .arch = (uint32_t) wf_little_endian (p + 28, 4),
    .flags = wf_little_endian (p + 40, 8),
    .stored = { p + header_size, padded },
    .full_size = padded,
  };
  if (entry->flags & (FLAG_LZ4 | FLAG_ZSTD))
    {
      entry->stored.size = wf_little_endian (p + 16, 4);
      if (header_size < FULL_ENTRY_HEADER || entry->stored.size > padded)
        return false;
      entry->full_size = wf_little_endian (p + 56, 8);
    }
  rest->start += header_size + padded;
  rest->size -= header_size + padded;
  return true;
}

/* Count ENTRY against the limits, before any memory is spent on it.  */

static bool
admit (struct wf_reader *reader, const struct entry *entry)
{
  if (entry->full_size > WF_MAX_UNPACKED)
    return wf_fail (reader,
                    "an image in a fatbin unpacks to %" PRIu64
                    " bytes, past the limit of %zu MiB",
                    entry->full_size, WF_MAX_UNPACKED / WF_MIB);
  reader->unpacked += entry->full_size;
  if (reader->unpacked > WF_MAX_UNPACKED + WF_MAX_EXPANSION * reader->size)
    return wf_fail (reader,
                    "its fatbins unpack past the limit of %zu MiB plus %d "
                    "times the file",
                    WF_MAX_UNPACKED / WF_MIB, WF_MAX_EXPANSION);
  return true;
}

/* Return the contents of ENTRY and then a NUL, for the caller to free, and set
 *SIZE.  */

static char *
unpack (struct wf_reader *reader, const struct entry *entry, size_t *size)
{
  struct wf_bytes stored = entry->stored;
  char *bytes = malloc (entry->full_size + 1);

  if (!bytes)
    {
      wf_out_of_memory (reader);
      return NULL;
    }

  /* Both libraries report failure with a number that is too large.  */
  if (entry->flags & FLAG_ZSTD)
    *size
        = ZSTD_decompress (bytes, entry->full_size, stored.start, stored.size);
  else if (entry->flags & FLAG_LZ4)
    *size = (size_t) LZ4_decompress_safe (
        stored.start, bytes, (int) stored.size, (int) entry->full_size);
  else
    memcpy (bytes, stored.start, *size = stored.size);

  if (*size > entry->full_size)
    {
      wf_fail (reader, "an image in a fatbin is damaged: %s cannot unpack it",
               entry->flags & FLAG_ZSTD ? "zstd" : "LZ4");
      free (bytes);
      return NULL;
    }
  bytes[*size] = '\0';
  return bytes;
}

static bool
pass_over (struct wf_reader *reader, const struct entry *entry)
{
  wf_add_warning (reader,
                  "an image for sm_%" PRIu32 " is in an unknown encoding, and "
                  "was left out",
                  entry->arch);
  reader->why_empty = "its device code is in an unknown encoding";
  return true;
}

static bool
read_cubin (struct wf_reader *reader, const struct entry *entry,
            struct wf_bytes bytes)
{
  struct wf_elf elf;
  char suffix = '\0';

  if (!wf_has_magic (bytes, ELFMAG))
    return pass_over (reader, entry);
  if (!wf_open_elf (reader, bytes, &elf))
    return false;
  if (entry->flags & (FLAG_SPECIFIC | FLAG_FAMILY))
    suffix = entry->flags & FLAG_SPECIFIC ? 'a' : 'f';

  bool ok = elf.header.e_machine == EM_CUDA
                ? wf_read_cubin (reader, &elf, suffix)
                : pass_over (reader, entry);
  elf_end (elf.elf);
  return ok;
}

/* Read the PTX at TEXT, and see that it is freed.  */

static bool
read_ptx (struct wf_reader *reader, const struct entry *entry, char *text,
          bool relocatable)
{
  size_t size = strlen (text);

  if (strstr (text, ".entry"))
    return wf_adopt (reader, text, entry->full_size)
           && wf_read_ptx (reader, text, size, relocatable);
  if (size > 0 && !wf_starts_as_ptx (text, size))
    pass_over (reader, entry);
  else if (!reader->why_empty)
    reader->why_empty = "its device code defines none";
  free (text);
  return true;
}

static bool
read_entry (struct wf_reader *reader, const struct entry *entry,
            bool relocatable)
{
  size_t size;

  if (entry->kind == KIND_LTO)
    reader->why_empty = "its device code awaits link-time optimization; give "
                        "the linked program";
  if (entry->kind != KIND_PTX && entry->kind != KIND_CUBIN)
    return true;
  if (!admit (reader, entry))
    return false;
  if (entry->kind == KIND_CUBIN && !(entry->flags & (FLAG_LZ4 | FLAG_ZSTD)))
    return read_cubin (reader, entry, entry->stored);

  char *bytes = unpack (reader, entry, &size);
  if (!bytes)
    return false;
  if (entry->kind == KIND_PTX)
    return read_ptx (reader, entry, bytes, relocatable);

  bool ok = read_cubin (reader, entry, (struct wf_bytes){ bytes, size });
  free (bytes);
  return ok;
}

bool
wf_looks_like_fatbin (struct wf_bytes bytes)
{
  /* The versions of the fatbin and of its first entry.  */
  return wf_has_magic (bytes, WF_FATBIN_MAGIC) && bytes.size >= HEADER_SIZE + 4
         && wf_little_endian (bytes.start + 4, 2) == 1
         && wf_little_endian (bytes.start + 6, 2) == HEADER_SIZE
         && wf_little_endian (bytes.start + HEADER_SIZE + 2, 2) == 0x101;
}

bool
wf_read_fatbin (struct wf_reader *reader, struct wf_bytes bytes,
                bool relocatable, size_t *size)
{
  if (bytes.size < HEADER_SIZE)
    return wf_fail (reader, "a fatbin is cut short in its header");

  uint64_t header_size = wf_little_endian (bytes.start + 6, 2);
  uint64_t body_size = wf_little_endian (bytes.start + 8, 8);
  if (!wf_has_magic (bytes, WF_FATBIN_MAGIC) || header_size < HEADER_SIZE)
    return wf_fail (reader, "the header of a fatbin is damaged");
  if (!wf_holds (bytes, header_size, body_size))
    return wf_fail (
        reader, "a fatbin is cut short: it has %zu of its %" PRIu64 " bytes",
        bytes.size, header_size + body_size);

  *size = header_size + body_size;
  for (struct wf_bytes rest = { bytes.start + header_size, body_size };
       rest.size > 0;)
    {
      struct entry entry;

      if (!next_entry (&rest, &entry))
        return wf_fail (reader, "an entry of a fatbin is damaged");
      if (!read_entry (reader, &entry, relocatable))
        return false;
      wf_report_progress (reader, (uint64_t) (rest.start - reader->start));
    }
  return true;
}
