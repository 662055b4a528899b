/* Reading the values of options.  A function that takes an option's NAME, for
   messages, and its TEXT ends the command if that is not valid.  */

#ifndef WF_OPTIONS_H
#define WF_OPTIONS_H

#include <argp.h>
#include <stdbool.h>
#include <stdint.h>

#include "internal.h"

/* argp needs keys for options that have no short form.  It tells the parsers
   of one command apart by itself, so each may count from here.  */

enum
{
  WF_FIRST_LONG_KEY = 256
};

/* As argp_parse, but a failure ends the command.  */

void wf_parse_arguments (const struct argp *argp, int argc, char **argv,
                         unsigned flags, void *input);

/* The parser of --json, whose input is a bool.  */

extern const struct argp wf_json_argp;

/* Return whether TEXT is such as "0x100".  Whole numbers may be written so.  */

bool wf_is_hexadecimal (const char *text);

/* A whole number from LEAST to MOST.  */

uint64_t wf_option_number (const char *name, const char *text, uint64_t least,
                           uint64_t most);

/* Likewise, up to the most that the driver's calls take.  */

uint32_t wf_option_count (const char *name, const char *text, uint32_t least);

/* A whole number of bytes, which may end in K, M or G for powers of 1024.  */

uint64_t wf_option_bytes (const char *name, const char *text, uint64_t least,
                          uint64_t most);

/* A real number, zero or more, such as "2e9" or "1.5G".  UNIT, such as
   "B/s", may follow.  The prefixes are decimal, unless written as in "GiB". */

double wf_option_amount (const char *name, const char *text, const char *unit);

/* A time above zero, in seconds unless it ends in ms, us or ns.  */

double wf_option_seconds (const char *name, const char *text);

/* A share from 0 to 1, written as that or as a percentage.  */

double wf_option_share (const char *name, const char *text);

/* A ratio of at least 1, such as "1.5" or "2x", or an increase such as
   "10%".  */

double wf_option_ratio (const char *name, const char *text);

/* The kinds that --fail-on takes are numbered as in enum wf_finding_kind, and
   those about copies come after them.  */

enum
{
  WF_KINDS_OF_REPORT = WF_FINDING_KINDS + WF_TRANSFER_KINDS
};

const char *wf_kind_name (unsigned kind);

/* Return a bit for each kind in the list TEXT, of the first COUNT kinds.  */

uint32_t wf_option_kinds (const char *text, unsigned count);

/* Return the set of passes that --no-rewrite turns off with the list TEXT,
   which may be null.  */

uint32_t wf_option_passes (const char *text);

/* The place of TEXT among WORDS, which a null ends.  */

unsigned wf_option_choice (const char *name, const char *text,
                           const char *const *words);

#endif
