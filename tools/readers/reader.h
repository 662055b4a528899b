/* What all the readers share: the limits, the state of one reading, and the
   means to add records and messages to it.  Functions that return bool or a
   pointer report their failure through wf_fail before they return.  */

#ifndef WF_READER_H
#define WF_READER_H

#include "readers/readers.h"
#include "support/map.h"
#include "system/reserved-shared.h"

#define WF_MIB ((size_t) 1 << 20)

/* The limits, of which docs/formats.md repeats the main ones.  Each is far
   above what a build makes, and low enough for an endless input to meet one
   within seconds.  */

#define WF_MAX_FILE ((uint64_t) 8192 * WF_MIB)
#define WF_MAX_PIPE (1024 * WF_MIB)
#define WF_MAX_LINE (16 * WF_MIB)
#define WF_MAX_LINES 100000000
#define WF_MAX_PTX (1024 * WF_MIB)
#define WF_MAX_BRACES 256
#define WF_MAX_CALL_STEPS 500000000
#define WF_MAX_CONTAINERS 8
#define WF_MAX_UNPACKED (512 * WF_MIB)
#define WF_MAX_EXPANSION 64 /* Times the file, beyond WF_MAX_UNPACKED.  */
#define WF_MAX_RECORDS 2000000
#define WF_MAX_KEPT (2048 * WF_MIB) /* Names and PTX.  */

/* A record, and its place in the file.  */

struct wf_entry
{
  struct wf_record record;
  uint64_t order;
};

struct wf_reader
{
  const char *file;
  const char *member; /* The archive member being read, or null.  */
  struct wf_reading *reading;

  wf_progress_fn *progress;
  void *progress_data;
  uint64_t size;     /* Of the file, or 0 if it is unknown.  */
  uint64_t reported; /* How many bytes were done at the last report.  */
  const char *start; /* Of a binary, which is all in memory.  */

  struct wf_entry *entries;
  size_t entry_count, entry_room;
  struct wf_map names;    /* Each kernel's name is kept once.  */
  struct wf_map distinct; /* What the entries say.  */

  uint64_t unpacked;   /* Bytes decompressed so far.  */
  uint64_t call_steps; /* Calls followed so far.  */

  /* Why a binary that has device code gave no kernel, or null.  */
  const char *why_empty;
};

/* Make the file's name and FORMAT the error, unless there is one already.
   Return false.  */

__attribute__ ((format (printf, 2, 3))) bool wf_fail (struct wf_reader *reader,
                                                      const char *format, ...);

bool wf_out_of_memory (struct wf_reader *reader);

/* Likewise add a warning, unless it has been given already.  */

__attribute__ ((format (printf, 2, 3))) void
wf_add_warning (struct wf_reader *reader, const char *format, ...);

void wf_forget_warnings (struct wf_reading *reading);

/* Tell the caller, now and then, that DONE bytes have been read.  */

void wf_report_progress (struct wf_reader *reader, uint64_t done);

/* Return SIZE bytes of zeros that live as long as the reading.  */

void *wf_keep (struct wf_reader *reader, size_t size);

/* Return a copy of SIZE bytes at TEXT, with a NUL added, that lives as long
   as the reading.  */

char *wf_keep_text (struct wf_reader *reader, const char *text, size_t size);

/* Make the reading free BLOCK, which came from malloc, even on failure.  */

bool wf_adopt (struct wf_reader *reader, void *block, size_t size);

/* Like wf_keep_text, but equal names give equal pointers.  */

const char *wf_keep_name (struct wf_reader *reader, const char *text,
                          size_t length);

/* ARRAY is the address of a pointer to *ROOM elements of SIZE bytes.  Give it
   room for COUNT.  */

bool wf_reserve (struct wf_reader *reader, void *array, size_t *room,
                 size_t count, size_t size);

/* The figures of a record, for code that treats them all alike.  */

/* clang-format off */
#define WF_EACH_FIGURE(F) \
  F (registers) F (static_shared) F (barriers) F (stack) F (local) \
  F (spill_stores) F (spill_loads) F (max_threads) F (required_threads) \
  F (max_registers) F (min_blocks) F (gangs) F (workers) F (vector_length) \
  F (callee_spill_stores) F (callee_spill_loads) F (min_stack) F (soft_stack) \
  F (dynamic_shared) F (max_cluster_blocks) F (lane_overflow) \
  F (cache_preference) F (shared_config)
/* clang-format on */

#define WF_FIGURE_OFFSET(member) offsetof (struct wf_record, member),
#define WF_FIGURE_UNSTATED(member) .member = WF_UNSTATED,

static const size_t wf_figure_offsets[] = { WF_EACH_FIGURE (WF_FIGURE_OFFSET) };

#define WF_FIGURES (sizeof wf_figure_offsets / sizeof *wf_figure_offsets)

static inline uint32_t *
wf_figure (struct wf_record *record, size_t index)
{
  return (uint32_t *) ((char *) record + wf_figure_offsets[index]);
}

/* Return the sum of two stated figures, or else the largest figure.  */

static inline uint32_t
wf_add_figures (uint32_t a, uint32_t b)
{
  return b < WF_UNSTATED - a ? a + b : WF_UNSTATED - 1;
}

/* Return a record that states only its KIND and WHO made it.  */

static inline struct wf_record
wf_blank_record (enum wf_image_kind kind, enum wf_stated_by who)
{
  struct wf_record record = wf_unstated_record;

  record.kind = kind;
  record.stated_by = who;
  return record;
}

/* Add RECORD, whose name came from wf_keep_name, unless an earlier one says the
   same.  Records are finally sorted by ORDER.  */

bool wf_add_record (struct wf_reader *reader, const struct wf_record *record,
                    uint64_t order);

/* Return whether C may be in a name that a compiler made.  */

static inline bool
wf_is_name_char (char c)
{
  static const bool table[256] = {
    ['0' ... '9'] = true, ['A' ... 'Z'] = true, ['a' ... 'z'] = true,
    ['_'] = true,         ['$'] = true,
  };

  return table[(unsigned char) c];
}

/* Read the number and suffix that follow "sm_" or "compute_" at TEXT into
   *ARCH and *SUFFIX.  Return what follows them, or null if there is no such
   word.  */

const char *wf_parse_arch (const char *text, uint32_t *arch, char *suffix);

/* Return the product of the three sizes in SHAPE, or WF_UNSTATED if it is not
   stated or cannot be true.  */

uint32_t wf_shape_size (const uint32_t shape[3]);

/* From sm_90 on, linked code counts the shared memory that the system reserves
   in each block as the kernel's own.  Take it out of RECORD.  */

void wf_drop_reserved_shared (struct wf_record *record);

/* RECORD's kernel calls a function with a FRAME of so many bytes.  For a whole
   program, ptxas leaves recursive functions out of a kernel's stack and gives
   no warning, so a frame that is larger than the stack shows recursion.  */

void wf_note_callee_frame (struct wf_record *record, uint32_t frame);

/* Reconcile the entries, and hand them to the reading as its records.  */

void wf_publish_records (struct wf_reader *reader);

#endif
