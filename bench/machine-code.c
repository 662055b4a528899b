/* The machine code for sm_90 of the PTX that warpfit gives the driver, beside
   that of the same loop in CUDA C.  The listings stay in bench/built.

   Compilers unroll differently, so a loop's instructions are counted for one
   iteration: they are divided by how often the loop has an instruction that an
   iteration has once.  Of several such loops, the cheapest counts.  The whole
   of each routine that it calls is added, but not ptxas's own slow paths.  */

#include <errno.h>
#include <error.h>
#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench.h"
#include "kit/child.h"

#ifndef CUDA_HOME
#define CUDA_HOME "/usr/local/cuda"
#define TWINS_SOURCE "twins.cu"
#endif

#define ARCH "-arch=sm_90"
#define TWINS "bench/built/twins"
#define REGISTERS " registers"
#define SPILLS " bytes spill stores"

static const char nvcc[] = CUDA_HOME "/bin/nvcc";
static const char ptxas[] = CUDA_HOME "/bin/ptxas";
static const char nvlink[] = CUDA_HOME "/bin/nvlink";
static const char nvdisasm[] = CUDA_HOME "/bin/nvdisasm";

enum
{
  MOST_OBJECTS = 256,
  MOST_LINES = 1 << 17
};

/* The stores are those of doubles, since libm also stores to errno.  */

static const struct form
{
  const char *name;
  const char *marks[2]; /* An iteration has one of these opcodes.  */
} forms[] = {
  { "triad", { "STG.E.64", "ST.E.64" } },   { "dot", { "DFMA", "DMUL" } },
  { "stencil", { "STG.E.64", "ST.E.64" } }, { "matmul", { "DFMA", "DMUL" } },
  { "libm", { "STG.E.64", "ST.E.64" } },
};

struct figures
{
  long registers, spills;
  double in_loop;
};

/* The listing that is being read: its labels and its instructions.  */

static struct line
{
  char opcode[16];  /* Empty for a label.  */
  const char *name; /* Of the label, or of the one that it goes to; or null.  */
  bool function, counted;
} lines[MOST_LINES];

static size_t line_count;

static bool
has_opcode (const struct line *line, const char *start)
{
  return strncmp (line->opcode, start, strlen (start)) == 0;
}

/* Run ARGV, and return what it wrote to standard error.  */

static char *
run (const char *const *argv)
{
  struct child child = child_run (argv, (const char *[]){ NULL }, 600);

  if (child.status != 0)
    error (EXIT_FAILURE, 0, "%s failed:\n%s", *argv, child.err);
  free (child.out);
  return child.err;
}

/* Return the number that comes before the first WORDS in TEXT.  */

static long
number_before (const char *text, const char *words)
{
  const char *at = text ? strstr (text, words) : NULL;

  if (!at)
    error (EXIT_FAILURE, 0, "the toolkit does not print \"%s\"", words);
  while (at > text && at[-1] != ' ')
    at--;
  return strtol (at, NULL, 10);
}

static void
read_line (char *text)
{
  struct line line = { 0 };
  char *target = strstr (text, "`(");
  int start = 0;

  sscanf (text, " /*%*x*/ %n", &start);
  if (start)
    {
      text += start;
      sscanf (text + (*text == '@' ? strcspn (text, " ") : 0), " %15[A-Z0-9.]",
              line.opcode);
      line.name = target ? strtok (target + 2, ")") : NULL;
    }
  else if (!strchr (" \t/", *text) && text[strlen (text) - 1] == ':')
    {
      line.function = *text != '.';
      line.name = strtok (text, ":");
    }
  if (line_count == MOST_LINES)
    error (EXIT_FAILURE, 0, "a listing is too long");
  if (start ? strcmp (line.opcode, "NOP") != 0 : line.name != NULL)
    lines[line_count++] = line;
}

/* Return the line of the label NAME, or LINE_COUNT.  */

static size_t
find_label (const char *name)
{
  size_t at = 0;

  while (at < line_count
         && (*lines[at].opcode || !lines[at].name
             || strcmp (lines[at].name, name) != 0))
    at++;
  return at;
}

static size_t
function_end (size_t at)
{
  while (++at < line_count && !lines[at].function)
    continue;
  return at;
}

/* Return the instructions from FIRST up to END, with those of the routines that
   they call.  Within one call from the LOOP itself, a routine counts once.  */

static double
instructions (size_t first, size_t end, bool loop)
{
  double count = 0;

  for (const struct line *line = lines + first; line < lines + end; line++)
    {
      count += *line->opcode != '\0';
      if (!has_opcode (line, "CALL") || !line->name
          || strstr (line->name, "__cuda_sm"))
        continue;

      size_t callee = find_label (line->name);
      for (size_t at = 0; loop && at < line_count; at++)
        lines[at].counted = false;
      if (callee < line_count && !lines[callee].counted)
        {
          lines[callee].counted = true;
          count += instructions (callee, function_end (callee), false);
        }
    }
  return count;
}

/* Return the instructions for an iteration of FORM's loop in KERNEL, or
   infinity if the kernel itself has no such loop.  */

static double
cheapest_loop (const struct form *form, const char *kernel)
{
  size_t start = find_label (kernel), end = function_end (start);
  double best = INFINITY;

  for (size_t last = start; last < end && last < line_count; last++)
    if (has_opcode (&lines[last], "BRA") && lines[last].name)
      {
        size_t first = find_label (lines[last].name);
        int marks = 0;

        for (size_t at = first; at < last; at++)
          marks += has_opcode (&lines[at], form->marks[0])
                   || has_opcode (&lines[at], form->marks[1]);
        if (marks)
          best = fmin (best, instructions (first, last + 1, true) / marks);
      }
  return best;
}

/* Disassemble STEM.cubin into STEM.sass, and measure the loop there.  */

static double
disassemble (const char *stem, const struct form *form, const char *kernel)
{
  char *cubin = text_of ("%s.cubin", stem), *sass = text_of ("%s.sass", stem);
  struct child child
      = child_run ((const char *[]){ nvdisasm, "-c", cubin, NULL },
                   (const char *[]){ NULL }, 600);
  FILE *out = fopen (sass, "w");

  if (child.status != 0)
    error (EXIT_FAILURE, 0, "nvdisasm failed:\n%s", child.err);
  if (!out || fputs (child.out, out) < 0 || fclose (out) != 0)
    error (EXIT_FAILURE, errno, "cannot write %s", sass);
  line_count = 0;
  for (char *rest = child.out, *text; (text = strsep (&rest, "\n"));)
    read_line (text);

  double in_loop = cheapest_loop (form, kernel);
  child_free (&child);
  free (cubin);
  free (sass);
  return in_loop;
}

/* Compile and link what the driver would be given for FORM with DIRECTIVE.  */

static struct figures
compile_ours (const struct form *form, const char *directive)
{
  char *name = text_of ("%s-%s", form->name, directive);
  char *program = form_path (name), *stem = text_of ("bench/built/%s", name);
  char *pattern = text_of ("%s/*.ptx", stem);
  char *cubin = text_of ("%s.cubin", stem);
  const char *link[MOST_OBJECTS + 6] = { nvlink, ARCH, "-v", "-o", cubin };
  struct figures figures = { 0 };
  glob_t objects;

  free (run ((const char *[]){ "bin/warpfit", "plan", "--device", "h100",
                               "--registers", "32", "--emit-ptx", stem, program,
                               NULL }));
  if (glob (pattern, 0, NULL, &objects) != 0 || objects.gl_pathc > MOST_OBJECTS)
    error (EXIT_FAILURE, 0, "cannot list %s", pattern);
  for (size_t i = 0; i < objects.gl_pathc; i++)
    {
      link[5 + i] = text_of ("%s.cubin", objects.gl_pathv[i]);

      char *log
          = run ((const char *[]){ ptxas, ARCH, "-c", "-v", "-o", link[5 + i],
                                   objects.gl_pathv[i], NULL });
      for (char *at = log; (at = strstr (at, "bytes stack frame")); at++)
        figures.spills += number_before (at, SPILLS);
      free (log);
    }

  char *log = run (link);
  figures.registers = number_before (log, REGISTERS);
  figures.in_loop = disassemble (stem, form, "step$_omp_fn$0");

  for (size_t i = 0; i < objects.gl_pathc; i++)
    free ((char *) link[5 + i]);
  globfree (&objects);
  free (log);
  free (cubin);
  free (pattern);
  free (stem);
  free (program);
  free (name);
  return figures;
}

static void
print_form (const struct form *form, const char *directive,
            const struct figures *twin)
{
  struct figures ours = compile_ours (form, directive);
  double most = fmax (32, 1.25 * (double) twin->registers);

  printf ("| %s-%s | %ld | %ld | %.0f | %s | %ld | %ld | %s | %.1f |",
          form->name, directive, twin->registers, ours.registers, floor (most),
          verdict ((double) ours.registers <= most), twin->spills, ours.spills,
          verdict (!ours.spills || twin->spills), twin->in_loop);
  if (isfinite (ours.in_loop) && isfinite (twin->in_loop))
    printf (" %.1f | %.2f | %s |\n", ours.in_loop, ours.in_loop / twin->in_loop,
            verdict (ours.in_loop <= 1.5 * twin->in_loop));
  else
    puts (" - | - | not measured: the loop is not in the kernel itself |");
  fflush (stdout);
}

void
bench_machine_code (void)
{
  char *program = form_path ("triad-omp");
  const char *needs[] = { nvcc, ptxas, nvlink, nvdisasm, program };

  for (size_t i = 0; i < sizeof needs / sizeof *needs; i++)
    if (access (needs[i], X_OK) != 0)
      {
        printf ("Machine code is not measured: there is no %s.\n\n", needs[i]);
        free (program);
        return;
      }
  free (program);
  forget_settings ();

  char *log
      = run ((const char *[]){ nvcc, ARCH, "-cubin", "-Xptxas", "-v", "-o",
                               "bench/built/twins.cubin", TWINS_SOURCE, NULL });
  puts ("| For sm_90 | Registers: nvcc's | Ours | At most | Met "
        "| Bytes spilled: nvcc's | Ours | Met "
        "| Instructions an iteration: nvcc's | Ours | Over nvcc's | 1.5 at "
        "most |\n"
        "|---|---|---|---|---|---|---|---|---|---|---|---|");
  for (const struct form *form = forms;
       form < forms + sizeof forms / sizeof *forms; form++)
    {
      char *heading = text_of ("properties for %s\n", form->name);
      const char *about = strstr (log, heading);
      struct figures twin
          = { .registers = number_before (about, REGISTERS),
              .spills = number_before (about, SPILLS),
              .in_loop = disassemble (TWINS, form, form->name) };

      print_form (form, "omp", &twin);
      print_form (form, "acc", &twin);
      free (heading);
    }
  putchar ('\n');
  free (log);
}
