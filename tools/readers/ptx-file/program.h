/* What the PTX reader knows of one module, or of several that are linked.  */

#ifndef WF_PTX_PROGRAM_H
#define WF_PTX_PROGRAM_H

#include "ptx/parser.h"
#include "readers/ptx-file/ptx.h"

#define WF_NO_SYMBOL UINT32_MAX

enum wf_symbol_kind
{
  WF_SYMBOL_KERNEL,
  WF_SYMBOL_FUNCTION,
  WF_SYMBOL_SHARED
};

/* Bytes of stack: in local memory, and on GCC's soft stack.  */

struct wf_frames
{
  uint64_t local, soft;
  uint32_t lane_overflow; /* As in struct wf_record, or zero.  */
};

/* What a .loc says.  LINE is 0 if there is none.  */

struct wf_location
{
  uint32_t file, line;
};

struct wf_symbol
{
  struct wf_ptx_span name;
  enum wf_symbol_kind kind;
  uint32_t module;
  bool defined; /* Not only declared.  */
  bool visible; /* To other modules.  */

  /* The index of its definition, once modules are linked.  */
  uint32_t definition;

  /* The last function to refer to it, and the last kernel to reach it.  */
  uint32_t used_by, reached_by;

  /* For a shared variable.  OWNER is the function that declares it, if any.  */
  uint64_t size, align;
  uint32_t owner;
  bool is_dynamic;

  /* For a kernel or function.  Its own variables are the symbols from
     FIRST_LOCAL to END_LOCAL, and it refers to those in the program's uses from
     FIRST_USE to END_USE.  */
  bool calls_pointer, address_taken;
  uint32_t first_local, end_local;
  size_t first_use, end_use;
  struct wf_location source;

  /* Its own frames, to which wf_sum_frames adds those of its callees.  */
  struct wf_frames frames;

  uint32_t kernel; /* For a kernel, its place in the program's list.  */
};

struct wf_source_file
{
  uint32_t number;
  struct wf_ptx_span directory, name;
  const char *kept; /* The whole name, once some record has it.  */
};

struct wf_module
{
  const char *text;
  size_t size;
  uint32_t arch;
  char arch_suffix;
  bool by_gcc;
  bool has_extern_data; /* Of global or constant memory.  */

  /* The alignment of dynamic shared memory, or 0 if the module has none.  */
  uint64_t dynamic_align;

  /* Its part of the program's files, which is sorted by number.  */
  size_t first_file, end_file;
};

struct wf_program
{
  struct wf_reader *reader;
  struct wf_module *modules;
  size_t module_count, module_room;
  struct wf_symbol *symbols;
  size_t symbol_count, symbol_room;
  struct wf_ptx_function *kernels; /* Their headers.  */
  size_t kernel_count, kernel_room;
  struct wf_source_file *files;
  size_t file_count, file_room;
  uint32_t *uses;
  size_t use_count, use_room;
};

/* Add to PROGRAM the module that starts at *TEXT, and move *TEXT past it.  It
   ends where another starts, or else at END, where there is a NUL.  Messages
   count lines from ORIGIN.  */

bool wf_add_ptx_module (struct wf_program *program, const char *origin,
                        const char **text, const char *end);

/* Add each module of SET.  */

bool wf_add_ptx_set (struct wf_program *program, const struct wf_ptx_set *set);

/* Return the file of MODULE that has NUMBER, or null.  */

struct wf_source_file *wf_find_source_file (const struct wf_program *program,
                                            const struct wf_module *module,
                                            uint32_t number);

void wf_free_program (struct wf_program *program);

/* A shared variable of a kernel.  Lower ranks come first in memory, and within
   a rank earlier declarations do.  */

struct wf_placed_variable
{
  uint32_t rank, symbol;
};

/* The state of following the calls of one kernel after another.  */

struct wf_call_walk
{
  struct wf_program *program;
  uint32_t *pointed_to; /* The functions whose address is taken.  */
  size_t pointed_to_count;

  /* What the latest kernel reaches.  It is the first of the functions, and the
     first NAMED_COUNT of them are reached with no pointer.  */
  uint32_t *functions;
  size_t function_count, named_count;
  struct wf_placed_variable *variables;
  size_t variable_count;
  bool unresolved; /* It reaches something that no module defines.  */
  bool uses_dynamic_shared;
};

/* Link the modules of PROGRAM, and prepare *WALK.  End the walk afterwards even
   on failure.  */

bool wf_start_walk (struct wf_call_walk *walk, struct wf_program *program);
void wf_end_walk (struct wf_call_walk *walk);

/* Fill WALK with what the symbol KERNEL reaches.  */

bool wf_follow_calls (struct wf_call_walk *walk, uint32_t kernel);

/* Return whether SYMBOL must come from a module that the program lacks.  */

bool wf_is_unresolved (const struct wf_symbol *symbol);

/* Add to FRAMES what INSTRUCTION, of one of GCC's functions, takes of its soft
   stack.  *ROOM starts as zero, and is kept for the next instruction.  */

void wf_note_soft_stack (struct wf_frames *frames,
                         const struct wf_ptx_instruction *instruction,
                         uint64_t *room);

/* Add to the frames of each function of the linked PROGRAM those of its deepest
   chain of calls.  A recursive function counts once.  */

bool wf_sum_frames (struct wf_program *program);

/* Add a record for each kernel of PROGRAM, whose modules are SET.  RELOCATABLE
   says that the code was compiled to be linked with other code.  */

bool wf_add_ptx_kernels (struct wf_program *program, struct wf_ptx_set *set,
                         bool relocatable);

#endif
