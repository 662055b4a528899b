/* Naming the program's arrays and lines, for the layer and the simulator.
   dladdr sees only exported symbols, and the layer cannot depend on libelf.  */

#include "support/symbols.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <link.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* The largest variable whose first word is taken for a pointer: a Fortran
   array's descriptor, at rank 15.  */

enum
{
  LARGEST_DESCRIPTOR = 400
};

/* Return the SIZE bytes at OFFSET in the file, or null if it is too short.  */

static const void *
part (const struct wf_symbols *symbols, uint64_t offset, uint64_t size)
{
  return offset <= symbols->file_size && size <= symbols->file_size - offset
             ? symbols->file + offset
             : NULL;
}

static void
find_table (struct wf_symbols *symbols)
{
  const Elf64_Ehdr *header = part (symbols, 0, sizeof *header);
  const Elf64_Shdr *sections = header
                                   ? part (symbols, header->e_shoff,
                                           header->e_shnum * sizeof *sections)
                                   : NULL;

  /* If the program was started by running the loader, the file is not its.  */
  if (!sections || !getauxval (AT_BASE))
    return;
  symbols->bias = getauxval (AT_ENTRY) - header->e_entry;
  for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum;
       table++)
    if (table->sh_type == SHT_SYMTAB && table->sh_link < header->e_shnum)
      {
        const Elf64_Shdr *names = &sections[table->sh_link];

        symbols->table = part (symbols, table->sh_offset, table->sh_size);
        symbols->names = part (symbols, names->sh_offset, names->sh_size);
        symbols->names_size = names->sh_size;
        symbols->count = symbols->table && symbols->names
                             ? table->sh_size / sizeof *symbols->table
                             : 0;
      }
}

static void
open_executable (struct wf_symbols *symbols)
{
  int fd = open ("/proc/self/exe", O_RDONLY | O_CLOEXEC);
  struct stat status;
  void *file = MAP_FAILED;

  symbols->opened = true;
  if (fd < 0)
    return;
  if (fstat (fd, &status) == 0)
    file = mmap (NULL, (size_t) status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
  close (fd);
  if (file == MAP_FAILED)
    return;
  symbols->file = file;
  symbols->file_size = (size_t) status.st_size;
  find_table (symbols);
}

static const Elf64_Sym *
find_variable (const struct wf_symbols *symbols, uintptr_t address)
{
  const Elf64_Sym *pointer = NULL;

  for (size_t i = 0; i < symbols->count; i++)
    {
      const Elf64_Sym *symbol = &symbols->table[i];
      uintptr_t start = symbols->bias + symbol->st_value;

      if (ELF64_ST_TYPE (symbol->st_info) != STT_OBJECT
          || symbol->st_shndx == SHN_UNDEF || symbol->st_shndx >= SHN_LORESERVE
          || symbol->st_name >= symbols->names_size)
        continue;
      if (address - start < symbol->st_size)
        return symbol;
      if (!pointer && symbol->st_value && symbol->st_size >= sizeof address
          && symbol->st_size <= LARGEST_DESCRIPTOR
          && memcmp ((const void *) start, &address, sizeof address) == 0)
        pointer = symbol;
    }
  return pointer;
}

char *
wf_symbols_name (struct wf_symbols *symbols, const void *address,
                 char *(*demangle) (const char *) )
{
  if (!symbols->opened)
    open_executable (symbols);

  const Elf64_Sym *symbol = find_variable (symbols, (uintptr_t) address);
  char *name = symbol ? strndup (symbols->names + symbol->st_name,
                                 symbols->names_size - symbol->st_name)
                      : NULL;
  if (!name)
    return NULL;

  /* GCC gives a function's own static variable a suffix, as in "grid.3".  */
  *strchrnul (name, '.') = '\0';

  /* A C++ function's static variable would get the function's name.  */
  char *readable = strncmp (name, "_ZZ", 3) == 0 ? NULL : demangle (name);
  if (!readable)
    return name;
  free (name);
  return readable;
}

/* A code address, and the file and the place in it that it was loaded from.  */

struct code_place
{
  uintptr_t address;
  char *file, offset[32];
};

static int
find_object (struct dl_phdr_info *object, size_t size, void *data)
{
  struct code_place *place = data;
  uintptr_t offset = place->address - object->dlpi_addr;

  (void) size;
  for (size_t i = 0; i < object->dlpi_phnum; i++)
    if (object->dlpi_phdr[i].p_type == PT_LOAD
        && offset - object->dlpi_phdr[i].p_vaddr < object->dlpi_phdr[i].p_memsz)
      {
        const char *name = basename (object->dlpi_name);

        /* These stand between the program and a copy.  */
        if (fnmatch ("@(libgomp*|libcuda*|preload.so)", name, FNM_EXTMATCH)
            == 0)
          return 1;
        place->file = realpath (
            *object->dlpi_name ? object->dlpi_name : "/proc/self/exe", NULL);
        snprintf (place->offset, sizeof place->offset, "%#lx", offset);
        return 1;
      }
  return 0;
}

/* Return the first line that the program ARGV prints, to be freed, or null.  It
   gets no environment, so that nothing is preloaded into it.  */

static char *
first_line_from (char *const *argv)
{
  posix_spawn_file_actions_t actions;
  char *line = NULL;
  size_t room = 0;
  pid_t child;
  int ends[2];

  if (pipe2 (ends, O_CLOEXEC) != 0)
    return NULL;
  posix_spawn_file_actions_init (&actions);
  posix_spawn_file_actions_adddup2 (&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen (&actions, STDERR_FILENO, "/dev/null",
                                    O_WRONLY, 0);

  int error = posix_spawnp (&child, argv[0], &actions, NULL, argv,
                            (char *[]){ NULL });
  posix_spawn_file_actions_destroy (&actions);
  close (ends[1]);

  FILE *in = fdopen (ends[0], "r");
  if (!in || getline (&line, &room, in) < 0)
    {
      free (line);
      line = NULL;
    }
  if (in)
    fclose (in);
  else
    close (ends[0]);
  if (!error)
    waitpid (child, NULL, 0);
  return line;
}

char *
wf_symbols_line (void *const *frames, size_t count, const char *spelling,
                 uint32_t *line)
{
  struct code_place place = { 0 };
  char *file = NULL;

  for (size_t i = 0; i < count && !place.file; i++)
    {
      place.address = (uintptr_t) frames[i] - 1;
      dl_iterate_phdr (find_object, &place);
    }
  if (place.file)
    file = first_line_from (
        (char *[]){ "addr2line", "-e", place.file, place.offset, NULL });
  free (place.file);

  char *colon = file ? strrchr (file, ':') : NULL;
  if (colon && (*line = (uint32_t) strtoul (colon + 1, NULL, 10)))
    {
      size_t length = spelling ? strlen (spelling) : SIZE_MAX;

      *colon = '\0';
      if (length < (size_t) (colon - file) && *(colon - length - 1) == '/'
          && strcmp (colon - length, spelling) == 0)
        memmove (file, colon - length, length + 1);
      return file;
    }
  free (file);
  return NULL;
}

void
wf_symbols_close (struct wf_symbols *symbols)
{
  if (symbols->file)
    munmap ((void *) symbols->file, symbols->file_size);
}
