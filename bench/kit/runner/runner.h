/* What the parts of the GPU kit's runner share.  The runner never opens the
   driver: all that can hang or crash is a child process.  */

#ifndef KIT_RUNNER_H
#define KIT_RUNNER_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "../child.h"
#include "../statistics.h"

#define COUNT_OF(array) (sizeof (array) / sizeof *(array))

/* The kit carries its programs as two versions of GCC built them, or as one. */

enum
{
  BUILDS = 2
};

struct build
{
  const char *name; /* Of its folder in the kit, such as "gcc-12".  */
  bool own_libc;    /* The machine's C library is too old for it.  */
};

extern struct kit
{
  const char *folder; /* The kit's own.  */
  char *scratch;      /* A folder for caches, removed at the end.  */
  struct build builds[BUILDS];
  size_t build_count;
  const char *simulate; /* The GPU to simulate, or null.  */
  bool simulated;       /* That, or the driver turned out to be a simulator. */
  json_t *gpu;          /* What the GPU's probe printed, or null.  */
  const char *model;    /* The GPU as the simulator can play it.  */
  const char *part;     /* The one that is running.  */

  /* Of the part that is running, or is being reported: the build that it
     tests, and whether it has run to its end.  */
  size_t build;
  bool whole;

  double part_deadline; /* No child starts after this.  */
  double deadline; /* No child lasts beyond this.  Zero if there is no GPU.  */
  double child_seconds; /* Nor longer than this.  */
} kit;

/* Each part has a function that runs it, and one that prints what is known so
   far to a summary and returns the same as JSON.  */

void run_gpu (void);
json_t *report_gpu (FILE *out);
void run_results (void);
json_t *report_results (FILE *out);
void run_twins (void);
json_t *report_twins (FILE *out);
void run_driver (void);
json_t *report_driver (FILE *out);
void run_truth (void);
json_t *report_truth (FILE *out);
void run_hazards (void);
json_t *report_hazards (FILE *out);
void run_speed (void);
json_t *report_speed (FILE *out);
void run_cases (void);
json_t *report_cases (FILE *out);
void run_variants (void);
json_t *report_variants (FILE *out);
void run_executor (void);
json_t *report_executor (FILE *out);
void run_sweep (void);
json_t *report_sweep (FILE *out);
void run_tuned (void);
json_t *report_tuned (FILE *out);

/* main.c.  */

/* Write the results as they stand.  */

void save (void);

/* Record that the kit failed to do WHAT, and why.  */

void fail (const char *what, const char *why);

/* Return whether the running part may start another child.  */

bool time_left (void);

/* Return whether the part NAME has run to its end.  */

bool part_is_whole (const char *name);

/* Return whether the table of GPUs has NAME.  If not and COMPLAIN, say so.  */

bool is_known_gpu (const char *name, bool complain);

/* A part that repeats its measurements.  Set MOST and perhaps LEAST,
   which is otherwise 2, and leave the rest zero.  */

struct rounds
{
  int least, most, begun, index;
  double start, fair_deadline;
};

/* Return whether to make another of ROUNDS, and if so set its index.  The part
   counts as cut short if there is no time for the least.  */

bool next_round (struct rounds *rounds);

/* output.c.  */

/* Make the folder NAME for the results, and return its full name.  */

char *open_output (const char *name);

/* Replace the file NAME of that folder with TEXT, all at once.  */

void write_output (const char *name, const char *text);

/* Add to the folder's log.  */

void log_text (const char *format, ...) __attribute__ ((format (printf, 1, 2)));

/* Print a line of a summary, marked if it is simulated.  */

void say (FILE *out, const char *format, ...)
    __attribute__ ((format (printf, 2, 3)));

/* Return TEXT as a JSON string that is safe to show.  */

json_t *json_text (const char *text);

/* Return VALUE, or null if it is zero or not finite.  */

json_t *json_figure (double value);

/* Print whether the TARGET was MET, and return the same.  There is no verdict
   unless it was MEASURED, on a real GPU.  A part that has not run to its end
   can miss a target, but not meet it.  */

json_t *judge (FILE *out, const char *target, bool measured, bool met);

/* launch.c.  */

enum plugin
{
  GCC,
  OURS,
  PLUGINS
};

extern const char *const plugin_names[PLUGINS];

/* Set up what every child inherits.  */

void prepare_environment (void);

/* Run ARGV, a path within the kit, under PLUGIN and with the further SETTINGS.
   Both lists end with a null.  It runs on the simulator if the whole kit does,
   or if ON_SIMULATOR.  */

struct child launch (enum plugin plugin, bool on_simulator,
                     const char *const *argv, const char *const *settings);

/* Start ARGV, and leave it running until the runner exits.  */

void launch_in_background (const char *const *argv);

/* Return an array of the JSON objects that CHILD printed.  */

json_t *objects_from (const struct child *child);

/* Return how CHILD ended and what it said, for the caller to free.  */

char *last_words (const struct child *child);

/* Record that CHILD failed to do WHAT.  */

void fail_child (const char *what, const struct child *child);

/* programs.c.  */

enum size
{
  SMALL,
  LARGE,
  SIZES
};

extern const char *const size_names[SIZES];

/* What decides a program's time.  */

enum kind
{
  CLASS_LAUNCHES,
  CLASS_WORKERS,
  CLASS_GANGS,
  CLASS_OPENMP,
  CLASS_SHAPES,
  CLASSES
};

struct program
{
  const char *name;
  enum kind kind; /* At the large size.  At the small one it is launches.  */

  /* The set of enum warpfit_level that its gang loop has in OpenACC, and the
     set of enum warpfit_shape_flag of its kernel.  */
  uint32_t levels, flags;

  bool openmp;
  bool open_workers; /* The runtime chooses its workers or threads.  */
  bool form;         /* It is a loop form, which has a twin.  */
  bool varied;       /* It is timed with passes off, though it is no form.  */
  bool unswept;      /* Neither the sweep nor the tuner takes it.  */
  unsigned register_cap; /* It is also timed under this cap.  */
};

enum
{
  PROGRAMS = 33
};

extern const struct program programs[PROGRAMS];

const struct program *find_program (const char *name);

/* One process of a program.  */

struct trial
{
  const struct program *program;
  enum plugin plugin;
  const char *settings[4]; /* NAME=VALUE, up to a null.  */
  enum size first, last;
  int warm_steps;
  bool reported;  /* Ask warpfit for the sizes that it launched.  */
  bool untimed;   /* Take only the warm steps, or one.  */
  bool odd_sizes; /* Run a loop form at many sizes, which all count as FIRST. */
  bool on_simulator;
};

struct geometry
{
  unsigned registers, shared;
  unsigned gangs, workers, vector;
};

/* A trial's figures for each size: zeros where it gave none.  */

struct timing
{
  double seconds[SIZES]; /* For a step.  */
  double twin_seconds[SIZES];
  double traffic[SIZES];    /* Bytes that a step moves.  */
  double iterations[SIZES]; /* Of the gang loop.  */
  double digest;            /* Of the results at the last size.  */

  /* If it was reported: the sizes that most of the process's launches had, the
     passes that applied, with commas between, and a real driver's times.  */
  struct geometry geometry[SIZES];
  char passes[64];
  double link_seconds, startup_seconds;
};

long size_in_bytes (enum size size);

/* Run TRIAL.  Record any failure, and return whether there was none.  */

bool time_program (const struct trial *trial, struct timing *timing);

/* sweep.c.  */

/* Return the best time of program INDEX in the sweep, or zero.  */

double best_swept (size_t index, enum size size);

/* truth.c.  */

/* Run the probe NAME of bin/truth.  */

struct child launch_probe (const char *name);

/* cases.c.  */

/* Run the program NAME of the failure cases, which may take a MODE.  */

struct child launch_case (enum plugin plugin, const char *name,
                          const char *mode, const char *const *settings);

#endif
