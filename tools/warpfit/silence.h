/* Explaining why a program that was run with --report made none.  */

#ifndef WF_SILENCE_H
#define WF_SILENCE_H

#include <stdbool.h>

/* PATH is the program, and WAIT_STATUS says how it ended.  SIMULATED is true
   if it had no need of a driver, and LAUNCHED if another program started it,
   perhaps on another machine.  */

void wf_explain_silence (const char *path, int wait_status, bool simulated,
                         bool launched);

#endif
