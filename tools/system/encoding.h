/* Telling the encodings that Windows writes from UTF-8.  */

#ifndef WF_ENCODING_H
#define WF_ENCODING_H

#include <stddef.h>

/* Return iconv's name for the encoding of a text that begins with the SIZE
   bytes at HEAD, or null if its units are single bytes.  */

const char *wf_wide_encoding (const char *head, size_t size);

#endif
