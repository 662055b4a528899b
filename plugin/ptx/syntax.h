/* What the files of the parser share.  Each function starts at the lexer's
   place, and on failure returns false with the lexer's error set.  */

#ifndef WF_PTX_SYNTAX_H
#define WF_PTX_SYNTAX_H

#include "ptx/lexer.h"

/* Evaluate a constant expression into the kind and bits of *VALUE.  */

bool wf_ptx_parse_constant (struct wf_ptx_lexer *lexer,
                            struct wf_ptx_operand *value);

/* Likewise, where it must be an integer.  */

bool wf_ptx_parse_integer (struct wf_ptx_lexer *lexer, uint64_t *value);

/* If DIRECTIVE names a state space or a linkage, store that and return true.
 */

bool wf_ptx_find_space (struct wf_ptx_span directive, enum wf_ptx_space *space);
bool wf_ptx_find_linkage (struct wf_ptx_span directive,
                          enum wf_ptx_linkage *linkage);

/* Parse what lies between a state space and the first name.  */

bool wf_ptx_parse_type (struct wf_ptx_lexer *lexer,
                        struct wf_ptx_variable *variable);

/* Parse a name with its range or dimensions, and its initialiser.  *VARIABLE
   is as wf_ptx_parse_type left it.  */

bool wf_ptx_parse_declarator (struct wf_ptx_lexer *lexer,
                              struct wf_ptx_variable *variable);

/* Parse what follows ".entry" or ".func", through the brace that opens the
   body if there is one.  */

bool wf_ptx_parse_function (struct wf_ptx_lexer *lexer,
                            struct wf_ptx_function *function);

#endif
