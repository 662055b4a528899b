/* Reading back a file of JSON that warpfit wrote.  */

#include "warpfit/json-file.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "internal.h"
#include "system/encoding.h"
#include "warpfit/command.h"

enum
{
  CHUNK = 64 << 10,

  /* Enough for a hundred thousand kernels.  */
  LARGEST_FILE = 256 << 20
};

static void
check_size (const struct wf_json_file *file, uint64_t size)
{
  if (size > LARGEST_FILE)
    wf_fatal ("%s is larger than the limit of %d MiB", file->name,
              LARGEST_FILE >> 20);
}

static void
read_all (struct wf_json_file *file, FILE *in)
{
  static const char zeros[8]; /* No encoding of text has so many in a row.  */
  struct stat status;
  size_t room = 0;

  if (fstat (fileno (in), &status) == 0 && S_ISREG (status.st_mode))
    check_size (file, (uint64_t) status.st_size);
  do
    {
      if (!wf_array_reserve (&file->text, &room, file->size + CHUNK + 1, 1))
        wf_fatal ("out of memory");

      size_t count = fread (file->text + file->size, 1, CHUNK, in);
      if (memmem (file->text + file->size, count, zeros, sizeof zeros))
        wf_fatal ("%s is not JSON: it has binary data", file->name);
      file->size += count;
      if (ferror (in))
        wf_fatal ("cannot read %s: %s", file->name, strerror (errno));
      check_size (file, file->size);
    }
  while (!feof (in));
  file->text[file->size] = '\0';
}

static void
convert (struct wf_json_file *file, const char *encoding)
{
  iconv_t decoder = iconv_open ("UTF-8", encoding);
  size_t room = 2 * file->size;
  char *text = malloc (room + 1), *in = file->text, *out = text;

  if (!text || decoder == (iconv_t) -1
      || iconv (decoder, &in, &file->size, &out, &room) == (size_t) -1)
    wf_fatal ("cannot read %s as %s: %s", file->name, encoding,
              strerror (errno));
  iconv_close (decoder);
  free (file->text);
  *out = '\0';
  file->text = text;
  file->size = (size_t) (out - text);
}

/* Step past white space and byte order marks.  */

static void
skip_blanks (struct wf_json_file *file)
{
  for (;; file->used += 3)
    {
      file->used += strspn (file->text + file->used, " \t\r\n");
      if (strncmp (file->text + file->used, "\xef\xbb\xbf", 3) != 0)
        return;
    }
}

struct wf_json_file
wf_json_file_open (const char *role, const char *path)
{
  bool piped = strcmp (path, "-") == 0;
  struct wf_json_file file
      = { .name
          = wf_format ("the %s %s", role, piped ? "on standard input" : path) };
  FILE *in = piped ? stdin : fopen (path, "re");

  if (!in)
    wf_fatal ("cannot read %s: %s", file.name, strerror (errno));
  read_all (&file, in);
  if (!piped)
    fclose (in);

  const char *encoding = wf_wide_encoding (file.text, file.size);
  if (encoding)
    convert (&file, encoding);
  skip_blanks (&file);
  if (file.used == file.size)
    wf_fatal ("%s is not JSON: it is empty", file.name);
  return file;
}

/* Jansson counts lines from where the value began.  */

static _Noreturn void
refuse (const struct wf_json_file *file, const json_error_t *error)
{
  bool cut = file->text[file->used] == '{'
             && (json_error_code (error) == json_error_premature_end_of_input
                 || file->used + (size_t) error->position >= file->size);
  int line = error->line;

  for (size_t i = 0; i < file->used; i++)
    line += file->text[i] == '\n';
  wf_fatal ("%s is not JSON: line %d: %s%s", file->name, line, error->text,
            cut ? "; it may have been cut short" : "");
}

json_t *
wf_json_file_next (struct wf_json_file *file)
{
  json_error_t error;

  if (file->used == file->size)
    {
      free (file->text);
      file->text = NULL;
      return NULL;
    }

  json_t *value
      = json_loadb (file->text + file->used, file->size - file->used,
                    JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &error);
  if (!value)
    refuse (file, &error);
  file->used += (size_t) error.position;
  skip_blanks (file);
  return value;
}

json_t *
wf_json_load (const char *role, const char *path)
{
  struct wf_json_file file = wf_json_file_open (role, path);
  json_t *value = wf_json_file_next (&file);

  if (wf_json_file_next (&file))
    wf_fatal ("%s holds more than one result", file.name);
  return value;
}
