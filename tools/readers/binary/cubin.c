/* Reading a cubin: an ELF file of machine code for one architecture.  NVIDIA
   does not document the layout.  What is here was seen in the output of ptxas
   12.0 and 13.0, and agrees with "cuobjdump -elf".  */

#include <stdlib.h>

#include "readers/binary/binary.h"

enum
{
  /* Header layout 7 has the architecture in the first byte of e_flags, and
     layout 8 in the second.  Each has a flag for the suffix "a".  */
  LAYOUT_8 = 8,
  LAYOUT_7_SPECIFIC = 0x800,
  LAYOUT_8_SPECIFIC = 0x8,

  SYMBOL_IS_KERNEL = 0x10, /* In st_other.  */

  /* An attribute has a format, a code and a 16-bit value.  In this format, the
     value is the size of what follows.  */
  FORMAT_BYTE = 2,
  FORMAT_SIZED = 4,

  /* In .nv.info.NAME.  */
  ATTRIBUTE_MAX_THREADS = 0x05,
  ATTRIBUTE_REQUIRED_THREADS = 0x10,
  ATTRIBUTE_MAX_REGISTERS = 0x1b,
  ATTRIBUTE_CLUSTER = 0x3d,
  ATTRIBUTE_EXPLICIT_CLUSTER = 0x3e,
  ATTRIBUTE_MAX_CLUSTER_BLOCKS = 0x3f,
  ATTRIBUTE_BARRIERS = 0x4c,
  ATTRIBUTE_BLOCKS_ARE_CLUSTERS = 0x5b,

  /* In .nv.info, each with a symbol and a number.  */
  ATTRIBUTE_FRAME = 0x11,
  ATTRIBUTE_STACK = 0x12,
  ATTRIBUTE_REGISTERS = 0x2f,

  /* In .nv.compat, where CUDA 13 moved the suffix "a".  */
  ATTRIBUTE_SPECIFIC = 0x09
};

#define UNBOUNDED_STACK UINT32_MAX

struct attribute
{
  unsigned code;
  uint32_t value;
  struct wf_bytes data;
};

struct cubin_symbol
{
  uint32_t kernel; /* One more than a place in the list of kernels, or 0.  */
  bool is_callee;  /* It is a function that was compiled with that kernel.  */
};

struct cubin
{
  struct wf_reader *reader;
  const struct wf_elf *elf;
  struct wf_record common; /* What holds for every kernel.  */

  struct wf_record *kernels;
  size_t count, room;
  struct wf_map by_name;
  struct cubin_symbol *by_symbol;
  size_t symbol_count;

  /* Names and attributes may overlap in a crafted file.  To keep the time
     linear, this counts down the bytes of them that may be read.  */
  size_t budget;
};

static bool
damaged (const struct cubin *cubin)
{
  return wf_fail (cubin->reader, "a cubin is damaged");
}

static bool
spend (struct cubin *cubin, size_t bytes)
{
  if (bytes > cubin->budget)
    return damaged (cubin);
  cubin->budget -= bytes;
  return true;
}

/* Take the next attribute off the front of *REST.  */

static bool
next_attribute (struct wf_bytes *rest, struct attribute *attribute)
{
  if (rest->size < 4)
    return false;

  int format = (unsigned char) rest->start[0];
  attribute->code = (unsigned char) rest->start[1];
  attribute->value = (uint32_t) wf_little_endian (
      rest->start + 2, format == FORMAT_BYTE ? 1 : 2);

  size_t size = format == FORMAT_SIZED ? attribute->value : 0;
  if (!wf_holds (*rest, 4, size))
    return false;
  attribute->data = (struct wf_bytes){ rest->start + 4, size };
  rest->start += 4 + size;
  rest->size -= 4 + size;
  return true;
}

static bool
add_kernel (struct cubin *cubin, const char *name, size_t symbol)
{
  size_t length = strlen (name);

  if (!spend (cubin, length)
      || !wf_reserve (cubin->reader, &cubin->kernels, &cubin->room,
                      cubin->count + 1, sizeof *cubin->kernels))
    return false;

  struct wf_record *kernel = &cubin->kernels[cubin->count];
  *kernel = cubin->common;
  kernel->name = wf_keep_name (cubin->reader, name, length);
  if (!kernel->name)
    return false;
  cubin->by_symbol[symbol].kernel = (uint32_t) ++cubin->count;
  return wf_map_set (&cubin->by_name, name, length, (uint32_t) cubin->count - 1)
         || wf_out_of_memory (cubin->reader);
}

/* In a whole program each kernel has its own copy of the functions that it
   calls, named "$KERNEL$FUNCTION".  DATA has the symbols, and the section NAMES
   their names.  */

static bool
find_callees (struct cubin *cubin, Elf_Data *data, size_t names)
{
  for (size_t i = 0; i < cubin->symbol_count; i++)
    {
      GElf_Sym symbol;

      if (cubin->by_symbol[i].kernel || !gelf_getsym (data, (int) i, &symbol)
          || GELF_ST_TYPE (symbol.st_info) != STT_FUNC)
        continue;

      const char *name = elf_strptr (cubin->elf->elf, names, symbol.st_name);
      if (!name || *name++ != '$')
        continue;

      size_t length = strcspn (name, "$");
      if (!spend (cubin, length))
        return false;

      const struct wf_slot *slot = wf_map_find (&cubin->by_name, name, length);
      if (slot)
        cubin->by_symbol[i] = (struct cubin_symbol){ slot->value + 1, true };
    }
  return true;
}

static bool
find_kernels (struct cubin *cubin)
{
  Elf *elf = cubin->elf->elf;
  struct wf_section table = { 0 };

  do
    if (!wf_next_section (cubin->elf, &table))
      return true;
  while (table.header.sh_type != SHT_SYMTAB);

  Elf_Data *data = elf_getdata (table.handle, NULL);
  if (!data)
    return damaged (cubin);
  cubin->symbol_count
      = data->d_size / gelf_fsize (elf, ELF_T_SYM, 1, EV_CURRENT);
  cubin->by_symbol = calloc (cubin->symbol_count + 1, sizeof *cubin->by_symbol);
  if (!cubin->by_symbol)
    return wf_out_of_memory (cubin->reader);

  for (size_t i = 0; i < cubin->symbol_count; i++)
    {
      GElf_Sym symbol;

      if (!gelf_getsym (data, (int) i, &symbol))
        return damaged (cubin);
      if (GELF_ST_TYPE (symbol.st_info) != STT_FUNC
          || !(symbol.st_other & SYMBOL_IS_KERNEL)
          || symbol.st_shndx == SHN_UNDEF)
        continue;

      const char *name = elf_strptr (elf, table.header.sh_link, symbol.st_name);
      if (!name || !*name)
        return damaged (cubin);
      if (!add_kernel (cubin, name, i))
        return false;
    }
  return find_callees (cubin, data, table.header.sh_link);
}

/* Store the three sizes in DATA as SHAPE, and return their product.  */

static uint32_t
read_shape (struct wf_bytes data, uint32_t shape[3])
{
  for (size_t i = 0; data.size == 12 && i < 3; i++)
    shape[i] = (uint32_t) wf_little_endian (data.start + 4 * i, 4);
  return wf_shape_size (shape);
}

static void
read_kernel_attributes (struct wf_record *kernel, struct wf_bytes rest)
{
  /* A kernel with no cap has the hardware's maximum in that attribute.  */
  uint32_t uncapped = kernel->arch <= 30 ? 63 : 255;

  for (struct attribute attribute; next_attribute (&rest, &attribute);)
    if (attribute.code == ATTRIBUTE_MAX_THREADS)
      kernel->max_threads = read_shape (attribute.data, kernel->max_block);
    else if (attribute.code == ATTRIBUTE_REQUIRED_THREADS)
      kernel->required_threads
          = read_shape (attribute.data, kernel->required_block);
    else if (attribute.code == ATTRIBUTE_CLUSTER)
      read_shape (attribute.data, kernel->cluster);
    else if (attribute.code == ATTRIBUTE_EXPLICIT_CLUSTER)
      kernel->explicit_cluster = true;
    else if (attribute.code == ATTRIBUTE_BLOCKS_ARE_CLUSTERS)
      kernel->blocks_are_clusters = true;
    else if (attribute.code == ATTRIBUTE_MAX_CLUSTER_BLOCKS
             && attribute.data.size == 4)
      kernel->max_cluster_blocks
          = (uint32_t) wf_little_endian (attribute.data.start, 4);
    else if (attribute.code == ATTRIBUTE_BARRIERS)
      kernel->barriers = attribute.value;
    else if (attribute.code == ATTRIBUTE_MAX_REGISTERS
             && attribute.value < uncapped)
      kernel->max_registers = attribute.value;
}

static void
take_own_figure (struct wf_record *kernel, unsigned code, uint32_t value)
{
  if (code == ATTRIBUTE_REGISTERS)
    kernel->registers = value;
  else if (code == ATTRIBUTE_STACK && value == UNBOUNDED_STACK)
    kernel->stack_unbounded = true;
  else if ((code == ATTRIBUTE_STACK || code == ATTRIBUTE_FRAME)
           && value != WF_UNSTATED
           && (kernel->stack == WF_UNSTATED || value > kernel->stack))
    kernel->stack = value;
}

/* Read from REST the attributes of the kernels, or else of their CALLEES.  */

static void
read_common_attributes (struct cubin *cubin, struct wf_bytes rest, bool callees)
{
  for (struct attribute attribute; next_attribute (&rest, &attribute);)
    {
      if (attribute.data.size != 8)
        continue;

      uint64_t symbol = wf_little_endian (attribute.data.start, 4);
      uint32_t value
          = (uint32_t) wf_little_endian (attribute.data.start + 4, 4);
      if (symbol >= cubin->symbol_count || !cubin->by_symbol[symbol].kernel
          || cubin->by_symbol[symbol].is_callee != callees)
        continue;

      struct wf_record *kernel
          = &cubin->kernels[cubin->by_symbol[symbol].kernel - 1];
      if (!callees)
        take_own_figure (kernel, attribute.code, value);
      else if (attribute.code == ATTRIBUTE_FRAME)
        wf_note_callee_frame (kernel, value);
    }
}

/* Return the kernel NAME if SECTION is called PREFIX and then NAME.  */

static struct wf_record *
kernel_of (const struct cubin *cubin, const struct wf_section *section,
           const char *prefix)
{
  if (strncmp (section->name, prefix, strlen (prefix)) != 0)
    return NULL;

  const char *name = section->name + strlen (prefix);
  const struct wf_slot *slot
      = wf_map_find (&cubin->by_name, name, strlen (name));
  return slot ? &cubin->kernels[slot->value] : NULL;
}

static bool
read_section (struct cubin *cubin, const struct wf_section *section)
{
  const GElf_Shdr *header = &section->header;
  uint32_t size = header->sh_size < WF_UNSTATED ? (uint32_t) header->sh_size
                                                : WF_UNSTATED;
  struct wf_bytes rest = section->bytes;
  struct wf_record *kernel;

  if (!spend (cubin, strlen (section->name) + rest.size))
    return false;
  if (strcmp (section->name, ".nv.info") == 0)
    {
      read_common_attributes (cubin, rest, false);
      read_common_attributes (cubin, rest, true);
    }
  else if (strcmp (section->name, ".nv.compat") == 0)
    {
      for (struct attribute attribute; next_attribute (&rest, &attribute);)
        if (attribute.code == ATTRIBUTE_SPECIFIC && attribute.value == 1)
          cubin->common.arch_suffix = 'a';
    }
  else if ((kernel = kernel_of (cubin, section, ".nv.info.")))
    read_kernel_attributes (kernel, rest);
  else if ((kernel = kernel_of (cubin, section, ".nv.shared.")))
    kernel->static_shared = size;
  else if ((kernel = kernel_of (cubin, section, ".nv.local.")))
    kernel->local = size;
  else if ((kernel = kernel_of (cubin, section, ".text.")))
    {
      /* Older tools put these in the header of the code, newer ones 0.  */
      if (kernel->registers == WF_UNSTATED && header->sh_info >> 24)
        kernel->registers = header->sh_info >> 24;
      if (kernel->barriers == 0)
        kernel->barriers = (header->sh_flags >> 20) & 0x1f;
    }
  return true;
}

static struct wf_record
read_header (const GElf_Ehdr *header, char suffix)
{
  struct wf_record common = wf_blank_record (WF_IMAGE_CUBIN, WF_BY_CUBIN);
  bool newer = header->e_ident[EI_ABIVERSION] >= LAYOUT_8;
  uint32_t arch = (newer ? header->e_flags >> 8 : header->e_flags) & 0xff;

  if (arch >= 10)
    common.arch = arch;
  common.arch_suffix = suffix;
  if (arch >= 90
      && header->e_flags & (newer ? LAYOUT_8_SPECIFIC : LAYOUT_7_SPECIFIC))
    common.arch_suffix = 'a';
  common.unlinked = header->e_type == ET_REL;

  /* A kernel with none of these has no section or attribute for them.  */
  common.static_shared = common.local = common.barriers = 0;
  return common;
}

bool
wf_read_cubin (struct wf_reader *reader, const struct wf_elf *elf, char suffix)
{
  struct cubin cubin = {
    .reader = reader,
    .elf = elf,
    .common = read_header (&elf->header, suffix),
    .budget = 8 * elf->end,
  };
  bool ok = find_kernels (&cubin);

  for (struct wf_section section = { 0 };
       ok && cubin.count > 0 && wf_next_section (elf, &section);)
    ok = read_section (&cubin, &section);

  for (size_t i = 0; ok && i < cubin.count; i++)
    {
      struct wf_record *kernel = &cubin.kernels[i];

      kernel->arch_suffix = cubin.common.arch_suffix;
      if (!kernel->unlinked)
        wf_drop_reserved_shared (kernel);
      ok = wf_add_record (reader, kernel, reader->entry_count);
    }
  if (!reader->why_empty)
    reader->why_empty = "its device code defines none";

  free (cubin.kernels);
  free (cubin.by_symbol);
  wf_map_clear (&cubin.by_name);
  return ok;
}
