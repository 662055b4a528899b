/* An arena.  Small pieces are cut from a common block, and a large one has a
   block of its own.  */

#include "support/arena.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

#include "support/array.h"

enum
{
  BLOCK_SIZE = 64 * 1024,
  ALIGNMENT = sizeof (uint64_t)
};

bool
wf_arena_fail (struct wf_arena *arena)
{
  if (arena->escape)
    longjmp (*arena->escape, 1);
  return false;
}

static bool
within_limit (struct wf_arena *arena, size_t size)
{
  if (size <= (arena->limit ? arena->limit : SIZE_MAX / 2) - arena->bytes)
    return true;
  arena->full = true;
  return false;
}

bool
wf_arena_adopt (struct wf_arena *arena, void *block, size_t size)
{
  if (!within_limit (arena, size) || !block
      || !wf_array_reserve (&arena->blocks, &arena->room, arena->count + 1,
                            sizeof *arena->blocks))
    {
      free (block);
      wf_arena_fail (arena);
      return false;
    }
  arena->blocks[arena->count++] = block;
  arena->bytes += size;
  return true;
}

static char *
new_block (struct wf_arena *arena, size_t size)
{
  char *block = within_limit (arena, size) ? malloc (size) : NULL;

  return wf_arena_adopt (arena, block, size) ? block : NULL;
}

void *
wf_arena_allocate (struct wf_arena *arena, size_t size)
{
  char *piece;

  if (size > BLOCK_SIZE / 4)
    piece = new_block (arena, size);
  else
    {
      size = (size + ALIGNMENT - 1) & -(size_t) ALIGNMENT;
      if (size >= arena->spare_size)
        {
          if (!(piece = new_block (arena, BLOCK_SIZE)))
            return NULL;
          arena->spare = piece;
          arena->spare_size = BLOCK_SIZE;
        }
      piece = arena->spare;
      arena->spare += size;
      arena->spare_size -= size;
    }
  return piece ? memset (piece, 0, size) : NULL;
}

void *
wf_arena_array (struct wf_arena *arena, size_t count, size_t size)
{
  size_t bytes;

  if (__builtin_mul_overflow (count, size, &bytes))
    bytes = SIZE_MAX;
  return wf_arena_allocate (arena, bytes);
}

char *
wf_arena_text (struct wf_arena *arena, const char *text, size_t size)
{
  char *copy = wf_arena_allocate (arena, size + 1);

  return copy && size ? memcpy (copy, text, size) : copy;
}

char *
wf_arena_print (struct wf_arena *arena, const char *format, ...)
{
  va_list ap;

  va_start (ap, format);
  size_t size = (size_t) vsnprintf (NULL, 0, format, ap) + 1;
  va_end (ap);

  char *text = wf_arena_allocate (arena, size);
  if (!text)
    return NULL;
  va_start (ap, format);
  vsnprintf (text, size, format, ap);
  va_end (ap);
  return text;
}

bool
wf_arena_reserve (struct wf_arena *arena, void *array, size_t *room,
                  size_t count, size_t size)
{
  void *elements;

  if (count <= *room)
    return true;

  size_t larger = count > 2 * *room ? count : 2 * *room;
  void *copy = wf_arena_array (arena, larger, size);
  if (!copy)
    return false;
  memcpy (&elements, array, sizeof elements);
  if (*room)
    memcpy (copy, elements, *room * size);
  memcpy (array, &copy, sizeof copy);
  *room = larger;
  return true;
}

void
wf_arena_clear (struct wf_arena *arena)
{
  for (size_t i = 0; i < arena->count; i++)
    free (arena->blocks[i]);
  free (arena->blocks);
  *arena = (struct wf_arena){ .limit = arena->limit, .escape = arena->escape };
}
