/* Naming the program's arrays and lines, from its symbols.  */

#ifndef WF_SYMBOLS_H
#define WF_SYMBOLS_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* It starts as zeros, and the file is opened at the first question.  */

struct wf_symbols
{
  bool opened;
  const char *file;
  size_t file_size;
  const Elf64_Sym *table;
  size_t count;
  const char *names;
  size_t names_size;
  uintptr_t bias; /* What the loader has added to the file's addresses.  */
};

/* Return the name of the static variable that holds ADDRESS or else points to
   it, for the caller to free, or null.  DEMANGLE is wf_function_name.  */

char *wf_symbols_name (struct wf_symbols *symbols, const void *address,
                       char *(*demangle) (const char *) );

/* Return the source file of the program's call that led to COUNT FRAMES, which
   are return addresses, and store its *LINE; or return null.  The caller frees
   it.  It is SPELLING, if that is not null and ends its path.  This runs
   addr2line.  */

char *wf_symbols_line (void *const *frames, size_t count, const char *spelling,
                       uint32_t *line);

void wf_symbols_close (struct wf_symbols *symbols);

#endif
