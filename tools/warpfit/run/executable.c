/* What can be learned of a program from its file.  */

#include "warpfit/run/executable.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "system/path.h"
#include "system/process.h"
#include "warpfit/command.h"

const char *
wf_executable_find (const char *name)
{
  char *path = wf_find_program (name);

  return path ? wf_retain (path) : NULL;
}

static void
read_dynamic_section (Elf *elf, Elf_Scn *section, size_t strings,
                      struct wf_executable *program)
{
  Elf_Data *data = elf_getdata (section, NULL);
  bool rpath = false, runpath = false;
  GElf_Dyn entry;

  for (int i = 0; data && gelf_getdyn (data, i, &entry); i++)
    {
      const char *needed = entry.d_tag == DT_NEEDED
                               ? elf_strptr (elf, strings, entry.d_un.d_val)
                               : NULL;

      rpath |= entry.d_tag == DT_RPATH;
      runpath |= entry.d_tag == DT_RUNPATH;
      program->uses_libgomp |= needed && strstr (needed, "libgomp");
      program->uses_asan |= needed && strstr (needed, "asan");
    }
  program->has_rpath = rpath && !runpath;
}

static void
read_elf (Elf *elf, struct wf_executable *program)
{
  GElf_Phdr segment;
  GElf_Shdr header;

  program->elf = true;
  for (int i = 0; gelf_getphdr (elf, i, &segment); i++)
    if (segment.p_type == PT_INTERP)
      {
        Elf_Data *data = elf_getdata_rawchunk (elf, (int64_t) segment.p_offset,
                                               segment.p_filesz, ELF_T_BYTE);
        if (data && data->d_buf)
          program->loader = wf_retain (strndup (data->d_buf, data->d_size));
      }
  for (Elf_Scn *section = NULL; (section = elf_nextscn (elf, section));)
    if (gelf_getshdr (section, &header) && header.sh_type == SHT_DYNAMIC)
      read_dynamic_section (elf, section, header.sh_link, program);
}

struct wf_executable
wf_executable_examine (const char *path)
{
  struct wf_executable program = { 0 };
  int fd = open (path, O_RDONLY | O_CLOEXEC);

  if (fd < 0)
    return program;

  elf_version (EV_CURRENT);
  Elf *elf = elf_begin (fd, ELF_C_READ, NULL);
  if (elf && elf_kind (elf) == ELF_K_ELF)
    read_elf (elf, &program);
  elf_end (elf);
  close (fd);
  return program;
}

const char **
wf_executable_libraries (const char *path)
{
  /* Only a loader knows all the rules of its search.  Ask our own, which is
     the system's: the one that PATH names could be any program.  */
  const char *loader = wf_executable_examine ("/proc/self/exe").loader;
  const char *argv[]
      = { loader, "--list", wf_format ("%s%s", *path == '/' ? "" : "./", path),
          NULL };
  char *listing = loader ? wf_capture_output ((char **) argv) : NULL;
  char *rest = listing ? wf_retain (listing) : NULL;
  const char **libraries
      = wf_alloc (rest ? strlen (rest) + 1 : 1, sizeof *libraries);
  size_t count = 0;

  /* A line is "\tNAME => FILE (ADDRESS)" or "\tFILE (ADDRESS)".  */
  for (char *line; (line = strsep (&rest, "\n"));)
    {
      char *arrow = strstr (line, " => "), *address = strrchr (line, '(');

      if (*line != '\t' || !address)
        continue;
      address[-1] = '\0';
      libraries[count++] = arrow ? arrow + strlen (" => ") : line + 1;
    }
  return libraries;
}
