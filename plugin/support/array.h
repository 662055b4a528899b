/* The length of an array, and arrays that grow.  */

#ifndef WF_ARRAY_H
#define WF_ARRAY_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define WF_COUNT(array) (sizeof (array) / sizeof *(array))

/* State an invariant that a static analyzer cannot see.  */

#define WF_ASSUME(condition) ((condition) ? (void) 0 : __builtin_unreachable ())

/* ARRAY is the address of a pointer, null at first, to room for *ROOM elements
   of SIZE bytes.  Make room for COUNT, at least doubling it if it must grow.
   If memory runs out, change nothing and return false.  */

static inline bool
wf_array_reserve (void *array, size_t *room, size_t count, size_t size)
{
  void *elements;

  if (count <= *room)
    return true;

  size_t larger = count > 2 * *room ? count : 2 * *room;
  memcpy (&elements, array, sizeof elements);
  elements = reallocarray (elements, larger, size);
  if (!elements)
    return false;
  memcpy (array, &elements, sizeof elements);
  *room = larger;
  return true;
}

#endif
