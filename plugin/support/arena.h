/* Memory that is allocated piece by piece, and freed all at once.  */

#ifndef WF_ARENA_H
#define WF_ARENA_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>

/* All zeros is an empty arena with no limit.  */

struct wf_arena
{
  size_t bytes; /* Of all its blocks.  */
  size_t limit; /* On BYTES, unless it is zero.  */
  bool full;    /* An allocation has failed because of LIMIT.  */

  /* If this is set, an allocation that fails jumps there and does not return,
     which spares code that allocates at every step from testing each one.  */
  jmp_buf *escape;

  void **blocks;
  size_t count, room;
  char *spare; /* The unused end of a block.  */
  size_t spare_size;
};

/* Return SIZE bytes of zeros that are aligned for any scalar, or null.  */

void *wf_arena_allocate (struct wf_arena *arena, size_t size);

/* Likewise for COUNT elements of SIZE bytes.  */

void *wf_arena_array (struct wf_arena *arena, size_t count, size_t size);

#define WF_NEW(arena, type, count)                                             \
  ((type *) wf_arena_array (arena, count, sizeof (type)))

/* Return a copy of the SIZE bytes at TEXT with a NUL after it, or null.  */

char *wf_arena_text (struct wf_arena *arena, const char *text, size_t size);

/* Return what printf would print, or null.  */

char *wf_arena_print (struct wf_arena *arena, const char *format, ...)
    __attribute__ ((format (printf, 2, 3)));

/* As wf_array_reserve, for an array in ARENA.  New elements are zeros.  */

bool wf_arena_reserve (struct wf_arena *arena, void *array, size_t *room,
                       size_t count, size_t size);

/* Make ARENA the owner of BLOCK, which has SIZE bytes from malloc or is null.
   On failure, BLOCK is freed.  */

bool wf_arena_adopt (struct wf_arena *arena, void *block, size_t size);

/* Take ARENA's escape, if it has one, for a failure elsewhere.  Otherwise
   return false.  */

bool wf_arena_fail (struct wf_arena *arena);

/* Free all that ARENA owns.  Its limit and escape stay.  */

void wf_arena_clear (struct wf_arena *arena);

#endif
