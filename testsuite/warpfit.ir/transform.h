/* Sending every function of an image through the IR.  */

#ifndef TRANSFORM_H
#define TRANSFORM_H

#include <stdlib.h>

#include "transform/transform.h"

struct trip
{
  struct wf_ir *ir;
  const char *depth; /* "print", "ssa" or "simplify".  */
  FILE *log;         /* For what is refused, or null.  */
  struct wf_ptx_object *texts;
  size_t count, functions, refused;
};

static void
transform_function (struct trip *trip, struct wf_ir_symbol *function)
{
  struct wf_ir_body *body = wf_ir_body (function);
  const struct wf_ir_insn *culprit;
  const char *error = function->error;

  if (body && strcmp (trip->depth, "print") != 0)
    {
      body = wf_ssa_enter (function, &trip->ir->work);
      if (body && strcmp (trip->depth, "simplify") == 0)
        wf_simplify (body);
      if (body && !(error = wf_ir_verify (body, &culprit)))
        {
          wf_ssa_leave (body);
          error = wf_ir_verify (body, &culprit);
        }
    }
  trip->functions++;
  if (body && !error)
    function->edited = body;
  else
    {
      trip->refused++;
      if (trip->log)
        fprintf (trip->log, "%s: %s\n", function->name,
                 error ? error : "it has no SSA form");
    }
}

static void
transform_image (void *data)
{
  struct trip *trip = data;

  for (size_t i = 0; i < trip->ir->object_count; i++)
    if (trip->ir->objects[i].error)
      {
        trip->refused++;
        if (trip->log)
          fprintf (trip->log, "object %zu: %s\n", i,
                   trip->ir->objects[i].error);
      }
  for (size_t i = 0; i < trip->ir->symbol_count; i++)
    if (trip->ir->symbols[i]->kind == WF_IR_FUNCTION
        && trip->ir->symbols[i]->defined)
      transform_function (trip, trip->ir->symbols[i]);
  trip->texts = wf_ir_print (trip->ir, &trip->count);
}

static struct trip
transform (const struct wf_ptx_object *objects, size_t count, const char *depth,
           FILE *log)
{
  struct trip trip
      = { .ir = wf_ir_open (objects, count), .depth = depth, .log = log };

  if (!trip.ir || !wf_ir_try (trip.ir, transform_image, &trip))
    abort ();
  return trip;
}

#endif
