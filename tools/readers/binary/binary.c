/* Opening the containers of device code: archives, the host's ELF files, and
   any other binary with a fatbin or cubin somewhere inside.  */

#include <ar.h>
#include <stdlib.h>

#include "readers/binary/binary.h"

#define THIN_ARCHIVE_MAGIC "!<thin>\n"

static bool read_any (struct wf_reader *reader, struct wf_bytes bytes,
                      unsigned depth);

static struct wf_bytes
after (struct wf_bytes bytes, size_t size)
{
  return (struct wf_bytes){ bytes.start + size, bytes.size - size };
}

/* Read the fatbins that follow one another in BYTES, with zeros between.  */

static bool
read_fatbins (struct wf_reader *reader, struct wf_bytes bytes, bool relocatable)
{
  for (size_t size; bytes.size > 0; bytes = after (bytes, size))
    if (*bytes.start == '\0')
      size = 1;
    else if (!wf_read_fatbin (reader, bytes, relocatable, &size))
      return false;
  return true;
}

static bool
looks_like_cubin (struct wf_bytes bytes)
{
  return wf_has_magic (bytes, ELFMAG) && bytes.size >= sizeof (Elf64_Ehdr)
         && bytes.start[EI_VERSION] == EV_CURRENT
         && wf_little_endian (bytes.start + offsetof (Elf64_Ehdr, e_machine), 2)
                == EM_CUDA;
}

/* Read the cubin at the start of BYTES, and set *SIZE to its size.  */

static bool
read_cubin (struct wf_reader *reader, struct wf_bytes bytes, size_t *size)
{
  struct wf_elf elf;

  if (!wf_open_elf (reader, bytes, &elf))
    return false;

  bool ok = wf_read_cubin (reader, &elf, '\0');
  *size = elf.end;
  elf_end (elf.elf);
  return ok;
}

/* Read whatever fatbins and cubins BYTES has, at any offset.  That serves
   Windows files, and programs that embed an image as an array.  */

static bool
search_for_images (struct wf_reader *reader, struct wf_bytes bytes)
{
  for (size_t size; bytes.size > 0; bytes = after (bytes, size))
    {
      size = 1;
      if (*bytes.start == *WF_FATBIN_MAGIC && wf_looks_like_fatbin (bytes))
        {
          if (!wf_read_fatbin (reader, bytes, false, &size))
            return false;
        }
      else if (*bytes.start == *ELFMAG && looks_like_cubin (bytes)
               && !read_cubin (reader, bytes, &size))
        return false;
    }
  return true;
}

/* Read the fatbins in the sections called NAME, and add their size to
 *TOTAL.  */

static bool
read_sections (struct wf_reader *reader, const struct wf_elf *elf,
               const char *name, bool relocatable, size_t *total)
{
  for (struct wf_section section = { 0 }; wf_next_section (elf, &section);)
    if (strncmp (section.name, ".gnu.offload_lto_", 17) == 0)
      reader->why_empty = "GCC compiles offload regions for the GPU only "
                          "when it links; give the program or shared library";
    else if (strcmp (section.name, name) == 0)
      {
        *total += section.bytes.size;
        if (*total > elf->bytes.size)
          return wf_fail (reader, "the ELF file is damaged: sections overlap");
        if (!read_fatbins (reader, section.bytes, relocatable))
          return false;
      }
  return true;
}

static bool
read_host (struct wf_reader *reader, const struct wf_elf *elf)
{
  size_t fatbin_bytes = 0, before = reader->entry_count;

  if (!read_sections (reader, elf, ".nv_fatbin", false, &fatbin_bytes))
    return false;

  /* A program still holds the relocatable code that it was linked from, but the
     driver never sees that.  */
  if ((elf->header.e_type == ET_REL || reader->entry_count == before)
      && !read_sections (reader, elf, "__nv_relfatbin", true, &fatbin_bytes))
    return false;

  if (wf_has_gcc_ptx (elf))
    return wf_read_gcc_images (reader, elf);
  /* nvcc gives every program a fatbin, even if its kernels are all in
     arrays.  */
  if (reader->entry_count > before
      || (fatbin_bytes > 0 && elf->header.e_type == ET_REL))
    return true;
  return search_for_images (reader, elf->bytes);
}

static bool
read_elf (struct wf_reader *reader, struct wf_bytes bytes)
{
  struct wf_elf elf;

  if (!wf_open_elf (reader, bytes, &elf))
    return false;

  bool ok = elf.header.e_machine == EM_CUDA ? wf_read_cubin (reader, &elf, '\0')
                                            : read_host (reader, &elf);
  elf_end (elf.elf);
  return ok;
}

/* Copy into NAME, which has room for SIZE, the name of the member whose header
   is HEADER.  "/12" stands for offset 12 in the member LONG_NAMES.  */

static void
name_member (const struct ar_hdr *header, struct wf_bytes long_names,
             char *name, size_t size)
{
  struct wf_bytes source = { header->ar_name, sizeof header->ar_name };
  size_t length = 0;

  *(char *) mempcpy (name, source.start, source.size) = '\0';
  if (*name == '/')
    {
      size_t offset = strtoul (name + 1, NULL, 10);

      if (offset < long_names.size)
        source = after (long_names, offset);
    }
  while (length < source.size && length < size - 1
         && !strchr ("/\n", source.start[length]))
    length++;
  *(char *) mempcpy (name, source.start, length) = '\0';
}

/* libelf shortens a member that is cut short without saying so, and passes only
   ELF members on whole, so walk the headers here.  */

static bool
read_archive (struct wf_reader *reader, struct wf_bytes bytes, unsigned depth)
{
  struct wf_bytes long_names = { bytes.start, 0 };
  const char *outer_member = reader->member;

  if (depth == WF_MAX_CONTAINERS)
    return wf_fail (reader, "archives nest deeper than the limit of %d",
                    WF_MAX_CONTAINERS);
  for (bytes = after (bytes, SARMAG); bytes.size > 0;)
    {
      struct ar_hdr header;
      char name[256];

      if (bytes.size < sizeof header)
        return wf_fail (reader, "the archive is cut short");
      memcpy (&header, bytes.start, sizeof header);
      bytes = after (bytes, sizeof header);
      if (memcmp (header.ar_fmag, ARFMAG, sizeof header.ar_fmag) != 0)
        return wf_fail (reader, "the archive is damaged");

      /* The two bytes just checked end the number.  */
      struct wf_bytes member
          = { bytes.start, strtoul (header.ar_size, NULL, 10) };
      if (member.size > bytes.size)
        return wf_fail (reader, "the archive is cut short");
      bytes = after (
          bytes, member.size + (member.size % 2 && member.size < bytes.size));

      if (memcmp (header.ar_name, "//", 2) == 0)
        long_names = member;
      name_member (&header, long_names, name, sizeof name);
      reader->member = name;
      bool ok = read_any (reader, member, depth + 1);
      reader->member = outer_member;
      if (!ok)
        return false;
      wf_report_progress (reader, (uint64_t) (bytes.start - reader->start));
    }
  return true;
}

static bool
read_any (struct wf_reader *reader, struct wf_bytes bytes, unsigned depth)
{
  if (wf_has_magic (bytes, ELFMAG))
    return read_elf (reader, bytes);
  if (wf_has_magic (bytes, WF_FATBIN_MAGIC))
    return read_fatbins (reader, bytes, false);
  if (wf_has_magic (bytes, ARMAG))
    return read_archive (reader, bytes, depth);
  if (wf_has_magic (bytes, THIN_ARCHIVE_MAGIC))
    return wf_fail (reader, "a thin archive only names its members; give the "
                            "objects themselves");
  return search_for_images (reader, bytes);
}

bool
wf_is_binary (struct wf_bytes head)
{
  static const char *const magics[]
      = { ELFMAG, WF_FATBIN_MAGIC, ARMAG, THIN_ARCHIVE_MAGIC };

  for (size_t i = 0; i < sizeof magics / sizeof *magics; i++)
    if (wf_has_magic (head, magics[i]))
      return true;

  /* Windows programs, x86-64 objects and "big" objects.  Their signatures are
     short enough to start a text, but a text has no run of zeros.  */
  return head.size >= 64 && memmem (head.start, 64, "\0\0\0\0", 4)
         && (wf_has_magic (head, "MZ") || wf_has_magic (head, "\x64\x86")
             || memcmp (head.start, "\0\0\xff\xff", 4) == 0);
}

bool
wf_read_binary (struct wf_reader *reader, const char *bytes, size_t size)
{
  reader->start = bytes;
  reader->size = size;
  if (!read_any (reader, (struct wf_bytes){ bytes, size }, 0))
    return false;
  if (reader->entry_count > 0)
    return true;
  return wf_fail (reader, "no kernel found: %s",
                  reader->why_empty
                      ? reader->why_empty
                      : "it has no code for NVIDIA GPUs; with GCC, link with "
                        "-foffload=nvptx-none and -fopenacc or -fopenmp");
}
