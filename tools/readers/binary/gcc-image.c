/* Finding the offload images that GCC links into a program or shared library.

   An image is the structure that the program passes to libgomp, with no symbol
   of its own.  It is found by its shape, so stripping does not hide it:

      0  pointer to {const char *text; size_t size;}[]     8  their number
     16  pointer to the names of variables                24  their number
     32  pointer to {const char *name; short dim[3];}[]   40  their number

   GCC offloads only from 64-bit little-endian hosts.  */

#include <stdlib.h>

#include "readers/binary/binary.h"
#include "readers/ptx-file/ptx.h"

enum
{
  IMAGE_SIZE = 48,
  ROW_SIZE = 16, /* Of both tables.  */

  /* A program has a handful of loadable segments.  */
  MAX_SEGMENTS = 32
};

/* A pointer that the loader fills in, as it would for a base of 0.  */

struct relocation
{
  uint64_t address, value;
};

struct host
{
  struct wf_reader *reader;
  const struct wf_elf *elf;
  GElf_Phdr segments[MAX_SEGMENTS];
  size_t segment_count;
  struct relocation *relocations;
  size_t relocation_count;
  struct wf_bytes relocation_table;

  /* The tables of a crafted file may name one string many times.  To keep the
     time linear, this counts down the bytes of strings that may be read.  */
  size_t budget;
};

static bool
is_module (struct wf_bytes bytes)
{
  static const char start[] = WF_GCC_PREAMBLE "\n";
  size_t near = bytes.size < 64 ? bytes.size : 64;

  /* The first line alone is not enough: GCC's own programs and warpfit hold it
     as a string.  */
  return wf_has_magic (bytes, start)
         && memmem (bytes.start, strnlen (bytes.start, near), ".version", 8);
}

/* Advance *REST to its first module, or return false.  */

static bool
find_module (struct wf_bytes *rest)
{
  const char *end = rest->start + rest->size;

  for (const char *p = rest->start;
       (p = memmem (p, (size_t) (end - p), WF_GCC_PREAMBLE,
                    strlen (WF_GCC_PREAMBLE)));
       p++)
    {
      *rest = (struct wf_bytes){ p, (size_t) (end - p) };
      if (is_module (*rest))
        return true;
    }
  return false;
}

/* Return the part of ELF where constant strings are.  */

static struct wf_bytes
constants (const struct wf_elf *elf)
{
  const char *start = elf->bytes.start + elf->bytes.size;
  const char *end = elf->bytes.start;
  struct wf_section section = { 0 };

  if (elf->header.e_shoff == 0)
    return elf->bytes;
  while (wf_next_section (elf, &section))
    if (section.bytes.size > 0
        && (strncmp (section.name, ".rodata", 7) == 0
            || strcmp (section.name, ".lrodata") == 0))
      {
        if (section.bytes.start < start)
          start = section.bytes.start;
        if (section.bytes.start + section.bytes.size > end)
          end = section.bytes.start + section.bytes.size;
      }
  return (struct wf_bytes){ start, end > start ? (size_t) (end - start) : 0 };
}

bool
wf_has_gcc_ptx (const struct wf_elf *elf)
{
  struct wf_bytes rest = constants (elf);

  return find_module (&rest);
}

/* Return the bytes from ADDRESS to the end of its segment, if any.  */

static struct wf_bytes
at (const struct host *host, uint64_t address)
{
  for (size_t i = 0; i < host->segment_count; i++)
    {
      const GElf_Phdr *segment = &host->segments[i];
      uint64_t offset = address - segment->p_vaddr;

      if (offset < segment->p_filesz)
        return (struct wf_bytes){
          host->elf->bytes.start + segment->p_offset + offset,
          segment->p_filesz - offset,
        };
    }
  return (struct wf_bytes){ host->elf->bytes.start, 0 };
}

static int
by_address (const void *left, const void *right)
{
  const struct relocation *a = left, *b = right;

  return (a->address > b->address) - (a->address < b->address);
}

/* Return the pointer at ADDRESS, or 0.  Some linkers leave it out of the data
   of a position-independent file, and give it only in a relocation.  */

static uint64_t
pointer_at (const struct host *host, uint64_t address)
{
  struct relocation key = { .address = address };
  const struct relocation *found
      = host->relocations
            ? bsearch (&key, host->relocations, host->relocation_count,
                       sizeof key, by_address)
            : NULL;
  struct wf_bytes place = at (host, address);

  if (found)
    return found->value;
  return place.size >= 8 ? wf_little_endian (place.start, 8) : 0;
}

/* Collect the relocations that the dynamic segment DYNAMIC lists.  Those that
   only add the base are the ones with no symbol, on every host.  */

static bool
read_relocations (struct host *host, const GElf_Phdr *dynamic)
{
  struct wf_bytes tags = at (host, dynamic->p_vaddr), table = at (host, 0);
  uint64_t size = 0;

  for (size_t i = 0; wf_holds (tags, i, sizeof (Elf64_Dyn));
       i += sizeof (Elf64_Dyn))
    {
      uint64_t tag = wf_little_endian (tags.start + i, 8);
      uint64_t value = wf_little_endian (tags.start + i + 8, 8);

      if (tag == DT_NULL)
        break;
      if (tag == DT_RELA)
        table = at (host, value);
      else if (tag == DT_RELASZ)
        size = value;
    }

  size_t count = size <= table.size ? size / sizeof (Elf64_Rela) : 0;
  host->relocation_table
      = (struct wf_bytes){ table.start, count * sizeof (Elf64_Rela) };
  host->relocations = calloc (count + 1, sizeof *host->relocations);
  if (!host->relocations)
    return wf_out_of_memory (host->reader);
  for (size_t i = 0; i < count; i++)
    {
      const char *p = table.start + i * sizeof (Elf64_Rela);

      if (ELF64_R_SYM (wf_little_endian (p + 8, 8)) == 0)
        host->relocations[host->relocation_count++]
            = (struct relocation){ wf_little_endian (p, 8),
                                   wf_little_endian (p + 16, 8) };
    }
  qsort (host->relocations, host->relocation_count, sizeof *host->relocations,
         by_address);
  return true;
}

static bool
read_segments (struct host *host)
{
  GElf_Phdr segment, dynamic = { 0 };

  for (int i = 0; i < host->elf->header.e_phnum
                  && gelf_getphdr (host->elf->elf, i, &segment);
       i++)
    if (segment.p_type == PT_DYNAMIC)
      dynamic = segment;
    else if (segment.p_type == PT_LOAD && host->segment_count < MAX_SEGMENTS
             && wf_holds (host->elf->bytes, segment.p_offset, segment.p_filesz))
      host->segments[host->segment_count++] = segment;
  return dynamic.p_type != PT_DYNAMIC || read_relocations (host, &dynamic);
}

static bool
damaged (const struct host *host)
{
  return wf_fail (host->reader, "a GCC offload image is damaged");
}

/* Set *LENGTH to that of the string at the start of BYTES.  */

static bool
measure (struct host *host, struct wf_bytes bytes, size_t *length)
{
  *length = strnlen (bytes.start, bytes.size);
  if (*length == bytes.size || *length >= host->budget)
    return damaged (host);
  host->budget -= *length + 1;
  return true;
}

/* Make the string at the start of BYTES module INDEX of SET.  */

static bool
keep_module (struct host *host, struct wf_bytes bytes, struct wf_ptx_set *set,
             size_t index)
{
  if (!is_module (bytes))
    return damaged (host);
  if (!measure (host, bytes, &set->sizes[index]))
    return false;

  char *text = strndup (bytes.start, set->sizes[index]);
  set->texts[index] = text;
  return wf_adopt (host->reader, text, set->sizes[index]);
}

/* Return a copy of the string that the pointer at ADDRESS leads to, or null. */

static const char *
keep_name (struct host *host, uint64_t address)
{
  struct wf_bytes name = at (host, pointer_at (host, address));
  size_t length;

  return measure (host, name, &length)
             ? wf_keep_name (host->reader, name.start, length)
             : NULL;
}

/* Read the image at ADDRESS, whose bytes are at IMAGE.  */

static bool
read_image (struct host *host, uint64_t address, const char *image)
{
  uint64_t modules = pointer_at (host, address);
  uint64_t variables = pointer_at (host, address + 16);
  uint64_t kernels = pointer_at (host, address + 32);
  size_t module_count = wf_little_endian (image + 8, 4),
         variable_count = wf_little_endian (image + 24, 4),
         count = wf_little_endian (image + 40, 4);
  struct wf_bytes rows = at (host, kernels);

  if (!wf_holds (at (host, modules), 0, module_count * ROW_SIZE)
      || !wf_holds (at (host, variables), 0, variable_count * 8)
      || !wf_holds (rows, 0, count * ROW_SIZE))
    return damaged (host);

  struct wf_ptx_set *set = wf_new_ptx_set (host->reader, module_count);
  if (!set
      || !(set->kernels
           = wf_keep (host->reader, (count + 1) * sizeof *set->kernels))
      || !(set->variables
           = wf_keep (host->reader, (variable_count + 1) * sizeof (char *))))
    return false;
  set->kernel_count = count;
  set->variable_count = variable_count;

  for (size_t i = 0; i < module_count; i++)
    if (!keep_module (
            host, at (host, pointer_at (host, modules + i * ROW_SIZE)), set, i))
      return false;
  for (size_t i = 0; i < variable_count; i++)
    if (!(set->variables[i] = keep_name (host, variables + i * 8)))
      return false;
  for (size_t i = 0; i < count; i++)
    {
      const char *sizes = rows.start + i * ROW_SIZE + 8;

      set->kernels[i] = (struct wf_gcc_kernel){
        .name = keep_name (host, kernels + i * ROW_SIZE),
        .gangs = (uint16_t) wf_little_endian (sizes, 2),
        .workers = (uint16_t) wf_little_endian (sizes + 2, 2),
        .vector_length = (uint16_t) wf_little_endian (sizes + 4, 2),
      };
      if (!set->kernels[i].name)
        return false;
    }
  return wf_read_gcc_ptx (host->reader, set);
}

/* Return whether ADDRESS holds a row of a table of modules.  */

static bool
is_module_row (const struct host *host, uint64_t address)
{
  struct wf_bytes row = at (host, address);
  struct wf_bytes text = at (host, pointer_at (host, address));

  if (row.size < ROW_SIZE || !is_module (text))
    return false;

  /* The size counts the NUL.  */
  uint64_t size = wf_little_endian (row.start + 8, 8);
  return size > 0 && size <= text.size && text.start[size - 1] == '\0';
}

/* Return whether the bytes at IMAGE, whose address is ADDRESS, are an image.
   Relocations hold the same addresses as one, so they are passed over.  */

static bool
is_image (const struct host *host, uint64_t address, const char *image)
{
  uint64_t module_count = wf_little_endian (image + 8, 8);

  if (module_count == 0 || module_count > UINT16_MAX
      || wf_little_endian (image + 28, 4) != 0
      || wf_little_endian (image + 40, 4) == 0
      || (uintptr_t) image - (uintptr_t) host->relocation_table.start
             < host->relocation_table.size)
    return false;

  uint64_t modules = pointer_at (host, address);
  struct wf_bytes name
      = at (host, pointer_at (host, pointer_at (host, address + 32)));
  return is_module_row (host, modules)
         && is_module_row (host, modules + (module_count - 1) * ROW_SIZE)
         && name.size > 0 && wf_is_name_char (*name.start);
}

/* Read each image in SEGMENT, and set *FOUND if there is one.  */

static bool
search_segment (struct host *host, const GElf_Phdr *segment, bool *found)
{
  const char *start = host->elf->bytes.start + segment->p_offset;

  for (uint64_t i = -segment->p_vaddr % 8; i + IMAGE_SIZE <= segment->p_filesz;
       i += 8)
    if (is_image (host, segment->p_vaddr + i, start + i))
      {
        *found = true;
        if (!read_image (host, segment->p_vaddr + i, start + i))
          return false;
      }
  return true;
}

/* Read the modules with no table, as in the object that mkoffload makes.  */

static bool
read_loose_modules (struct host *host)
{
  size_t count = 0;

  for (struct wf_bytes rest = constants (host->elf); find_module (&rest);
       rest.start++, rest.size--)
    count++;

  struct wf_ptx_set *set = wf_new_ptx_set (host->reader, count);
  struct wf_bytes rest = constants (host->elf);
  for (size_t i = 0; set && i < count; i++, rest.start++, rest.size--)
    if (!find_module (&rest) || !keep_module (host, rest, set, i))
      return false;
  return set && wf_read_gcc_ptx (host->reader, set);
}

bool
wf_read_gcc_images (struct wf_reader *reader, const struct wf_elf *elf)
{
  struct host host
      = { .reader = reader, .elf = elf, .budget = elf->bytes.size };
  bool found = false, ok = true;

  if (elf->header.e_ident[EI_CLASS] == ELFCLASS64)
    ok = read_segments (&host);
  for (size_t i = 0; ok && i < host.segment_count; i++)
    ok = search_segment (&host, &host.segments[i], &found);
  ok = ok && (found || read_loose_modules (&host));
  free (host.relocations);
  reader->why_empty = "its offload code has no compute region";
  return ok;
}
