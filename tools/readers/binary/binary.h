/* Reading binaries.  Calls go one way: binary.c opens the containers, and hands
   what is in them to fatbin.c, cubin.c and gcc-image.c; fatbin.c hands its
   cubins to cubin.c; and all of them use elf-file.c.  */

#ifndef WF_BINARY_H
#define WF_BINARY_H

#include <endian.h>
#include <gelf.h>
#include <string.h>

#include "readers/reader.h"

#define WF_FATBIN_MAGIC "\x50\xed\x55\xba"

/* Bytes that belong to someone else.  */

struct wf_bytes
{
  const char *start;
  size_t size;
};

/* Return whether SIZE bytes at OFFSET are all inside BYTES.  */

static inline bool
wf_holds (struct wf_bytes bytes, uint64_t offset, uint64_t size)
{
  return offset <= bytes.size && size <= bytes.size - offset;
}

static inline bool
wf_has_magic (struct wf_bytes bytes, const char *magic)
{
  return bytes.size >= strlen (magic)
         && memcmp (bytes.start, magic, strlen (magic)) == 0;
}

/* Return the little-endian number of SIZE bytes at P.  */

static inline uint64_t
wf_little_endian (const char *p, size_t size)
{
  uint64_t value = 0;

  memcpy (&value, p, size);
  return le64toh (value);
}

/* Return whether a file that starts with HEAD is for wf_read_binary.  */

bool wf_is_binary (struct wf_bytes head);

/* Read a whole file.  It is an error if it has no kernel.  */

bool wf_read_binary (struct wf_reader *reader, const char *bytes, size_t size);

/* An ELF file whose tables and sections are known to lie inside BYTES.  */

struct wf_elf
{
  struct wf_bytes bytes;
  Elf *elf;
  GElf_Ehdr header;
  size_t names; /* The section that holds the names of sections.  */
  size_t end;   /* Of its last table or section.  */
};

/* Open BYTES as ELF.  On success, pass ELF->elf to elf_end afterwards.  */

bool wf_open_elf (struct wf_reader *reader, struct wf_bytes bytes,
                  struct wf_elf *elf);

struct wf_section
{
  Elf_Scn *handle; /* Null before the first.  */
  GElf_Shdr header;
  const char *name;
  struct wf_bytes bytes; /* Empty if it takes no room in the file.  */
};

/* Move SECTION to the next one of ELF, or return false after the last.  */

bool wf_next_section (const struct wf_elf *elf, struct wf_section *section);

/* Add the kernels of CUBIN.  SUFFIX is that of its architecture, if its
   container gives one.  */

bool wf_read_cubin (struct wf_reader *reader, const struct wf_elf *cubin,
                    char suffix);

/* Add the kernels of the fatbin at the start of BYTES, and set *SIZE to its
   size.  RELOCATABLE says that it is yet to be linked.  */

bool wf_read_fatbin (struct wf_reader *reader, struct wf_bytes bytes,
                     bool relocatable, size_t *size);

/* Return whether BYTES start with a fatbin, and not just with its magic.  */

bool wf_looks_like_fatbin (struct wf_bytes bytes);

/* Return whether the host's file ELF holds GCC's PTX.  */

bool wf_has_gcc_ptx (const struct wf_elf *elf);

/* Add the kernels of the offload images in such a file.  */

bool wf_read_gcc_images (struct wf_reader *reader, const struct wf_elf *elf);

#endif
