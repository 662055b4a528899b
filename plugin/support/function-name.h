/* The name that a programmer gave a function, from its symbol.  */

#ifndef WF_FUNCTION_NAME_H
#define WF_FUNCTION_NAME_H

/* Return such as "ns::sum" for a C++ or Fortran SYMBOL, with no parameters
   and no arguments of templates, for the caller to free.  Return null if
   SYMBOL is not mangled, or memory runs out.  */

char *wf_function_name (const char *symbol);

/* Return the name in the source of the function that the kernel NAME is, or is
   a region of, in any language.  The caller frees it.  Return null if memory
   runs out.  */

char *wf_source_function (const char *name);

#endif
