/* The one interface through which tools/ uses the module, beside warpfit.h.
   It is not installed and may change in any release.  A header that is not
   listed here, and is not in support/ or ptx/, is private to plugin/.  */

#ifndef WF_INTERNAL_H
#define WF_INTERNAL_H

#include "warpfit.h"

/* Arithmetic on counts, arrays that grow, and reading and showing text from
   users.  */
#include "support/arithmetic.h"
#include "support/array.h"
#include "support/function-name.h"
#include "support/paths.h"
#include "support/text.h"

/* The hardware tables, a device's limits, and the calculator's inverse
   questions, such as how many registers allow a size of block.  */
#include "occupancy/arch.h"
#include "occupancy/calculator.h"
#include "occupancy/device.h"
#include "occupancy/models.h"

/* What a launch of one of GCC's kernels asks for, and the sizes that GCC's own
   plugin would give it.  */
#include "launch/gcc-choice.h"
#include "launch/gcc-request.h"

/* The passes over GCC's PTX, what it shows of each kernel, and the findings
   that follow.  */
#include "findings/findings.h"
#include "passes/passes.h"
#include "shape/remapped.h"
#include "shape/shape.h"

/* The report of a run: its data, and its text and JSON.  */
#include "report/phrases.h"
#include "report/writers.h"

/* Profile files, and the patterns that pick kernels by name.  */
#include "tune/profile/patterns.h"
#include "tune/profile/profile.h"

#endif
