/* The entry points: finding the format of a file from its first bytes.  */

#include <stdlib.h>
#include <sys/stat.h>

#include "readers/binary/binary.h"
#include "readers/text-file.h"

/* Packed files, which another program must open for us.  */

static const struct
{
  const char *magic, *what, *command;
} packings[] = {
  { "\x1f\x8b", "compressed with gzip", "zcat" },
  { "\xfd\x37zXZ", "compressed with xz", "xzcat" },
  { "\x28\xb5\x2f\xfd", "compressed with zstd", "zstdcat" },
  { "BZh9", "compressed with bzip2", "bzcat" },
  { "PK\3\4", "a zip archive", "unzip -p" },
};

static bool
read_by_content (struct wf_reader *reader, struct wf_input *input)
{
  struct wf_bytes head = { input->head, input->head_size };

  if (head.size == 0)
    return wf_fail (reader, "the file is empty");
  if (wf_is_binary (head))
    return wf_input_whole (reader, input, wf_read_binary);
  for (size_t i = 0; i < sizeof packings / sizeof *packings; i++)
    if (wf_has_magic (head, packings[i].magic))
      return wf_fail (reader,
                      "the file is %s; unpack it, or pipe it in with '%s'",
                      packings[i].what, packings[i].command);
  if (wf_is_text (input))
    return wf_read_text (reader, input);
  return wf_fail (reader, "the file is not a build log, PTX, a cubin, a "
                          "fatbin, an object, a library or an executable");
}

static bool
end_reading (struct wf_reader *reader, bool ok)
{
  wf_map_clear (&reader->names);
  /* Warnings are about records, of which a failure leaves none.  */
  if (ok)
    wf_publish_records (reader);
  else
    wf_forget_warnings (reader->reading);
  wf_map_clear (&reader->distinct);
  free (reader->entries);
  return ok;
}

bool
wf_read_file (const char *path, wf_progress_fn *progress, void *data,
              struct wf_reading *reading)
{
  struct wf_reader reader = {
    .file = strcmp (path, "-") == 0 ? "standard input" : path,
    .reading = reading,
    .progress = progress,
    .progress_data = data,
  };
  struct wf_input input;

  *reading = (struct wf_reading){ .arena.limit = WF_MAX_KEPT };
  bool ok = wf_input_open (&reader, &input, path)
            && read_by_content (&reader, &input);
  wf_input_close (&input);
  return end_reading (&reader, ok);
}

bool
wf_read_memory (const char *name, const void *bytes, size_t size,
                struct wf_reading *reading)
{
  struct wf_reader reader = { .file = name, .reading = reading, .size = size };
  struct wf_input input
      = { .fd = -1, .ended = true, .head = bytes, .head_size = size };

  *reading = (struct wf_reading){ .arena.limit = WF_MAX_KEPT };
  return end_reading (&reader, read_by_content (&reader, &input));
}

/* Return whether the ELF file at BYTES has GCC's PTX.  Only damage sets an
   error.  */

static bool
has_offload_code (struct wf_reader *reader, const char *bytes, size_t size)
{
  struct wf_elf elf;

  if (!wf_open_elf (reader, (struct wf_bytes){ bytes, size }, &elf))
    return false;

  bool found = wf_has_gcc_ptx (&elf);
  elf_end (elf.elf);
  return found;
}

enum wf_offload_code
wf_find_offload_code (const char *path)
{
  struct wf_reading reading = { 0 };
  struct wf_reader reader = { .file = path, .reading = &reading };
  enum wf_offload_code code = WF_CODE_UNKNOWN;
  struct wf_input input;
  struct stat status;

  /* Opening a pipe would wait for a writer, and reading it would consume data
     that is meant for the program.  */
  if (strcmp (path, "-") == 0 || stat (path, &status) != 0
      || !S_ISREG (status.st_mode))
    return code;
  if (wf_input_open (&reader, &input, path)
      && wf_has_magic ((struct wf_bytes){ input.head, input.head_size },
                       ELFMAG))
    {
      if (wf_input_whole (&reader, &input, has_offload_code))
        code = WF_CODE_PRESENT;
      else if (!reading.error)
        code = WF_CODE_ABSENT;
    }
  wf_input_close (&input);
  wf_reading_free (&reading);
  return code;
}
