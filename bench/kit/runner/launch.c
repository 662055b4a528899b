/* Running the kit's programs under one plugin or the other.  */

#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "runner.h"

enum
{
  MOST_WORDS = 20
};

const char *const plugin_names[PLUGINS] = { "gcc", "warpfit" };

void
prepare_environment (void)
{
  /* Without these, libgomp falls back to the host in silence.  */
  forget_settings ();
  setenv ("OMP_TARGET_OFFLOAD", "mandatory", 1);
  setenv ("ACC_DEVICE_TYPE", "nvidia", 1);

  /* The driver starts sooner with one GPU, and with a cache that works.  */
  setenv ("CUDA_VISIBLE_DEVICES", "0", 0);
  unsetenv ("KIT_TWINS");
  unsetenv ("CUDA_LAUNCH_BLOCKING");
  unsetenv ("CUDA_CACHE_DISABLE");
  unsetenv ("CUDA_FORCE_PTX_JIT");
  setenv ("CUDA_CACHE_PATH", kit.scratch, 1);
  setenv ("XDG_CACHE_HOME", kit.scratch, 1);
  setenv ("WARPFIT_SIM_QUIET", "1", 1);

  /* With a toolkit to hand, the simulator would compile every image in each
     run.  */
  setenv ("PATH", kit.scratch, 1);

  /* Simulated times mean nothing, so the parts that take them need not wait
     for the executor.  */
  setenv ("WARPFIT_SIM_EXECUTE", "host", 1);
}

/* Return the setting of LD_LIBRARY_PATH for a child, for the caller to free. */

static char *
library_path (enum plugin plugin, bool simulate)
{
  const struct build *build = &kit.builds[kit.build];
  const char *inherited = getenv ("LD_LIBRARY_PATH");
  char *setting;
  size_t size;
  FILE *out = open_memstream (&setting, &size);

  if (!out)
    abort ();
  fputs ("LD_LIBRARY_PATH=", out);
  if (plugin == OURS)
    fprintf (out, "%s/lib/warpfit:", kit.folder);
  if (simulate)
    fprintf (out, "%s/lib/warpfit/simulator:", kit.folder);
  if (build->own_libc)
    fprintf (out, "%s/%s/libc:", kit.folder, build->name);
  fprintf (out, "%s/%s/lib:%s/lib/system", kit.folder, build->name, kit.folder);

  /* In a container, this may be the only way to the driver.  */
  if (inherited && *inherited)
    fprintf (out, ":%s", inherited);
  fclose (out);
  return setting;
}

struct command
{
  const char *argv[MOST_WORDS], *settings[MOST_WORDS];
  char *loader, *path, *library_path, *model;
};

static void
compose (struct command *command, enum plugin plugin, bool on_simulator,
         const char *const *argv, const char *const *settings)
{
  const struct build *build = &kit.builds[kit.build];
  const char **word = command->argv, **setting = command->settings;
  bool simulate = on_simulator || kit.simulate;

  command->loader = text_of ("%s/%s/libc/ld.so", kit.folder, build->name);
  if (build->own_libc)
    *word++ = command->loader;
  *word++ = command->path = text_of ("%s/%s", kit.folder, *argv);
  while (*argv)
    *word++ = *++argv;

  *setting++ = command->library_path = library_path (plugin, simulate);
  command->model = text_of ("WARPFIT_SIM_DEVICE=%s", kit.model);
  if (simulate)
    {
      *setting++ = "LD_PRELOAD=libcuda.so.1";
      *setting++ = command->model;
    }

  /* The simulator has one GPU, whichever of the machine's is being measured. */
  if (on_simulator)
    *setting++ = "CUDA_VISIBLE_DEVICES=0";
  while ((*setting++ = *settings++))
    continue;
}

static void
free_command (struct command *command)
{
  free (command->loader);
  free (command->path);
  free (command->library_path);
  free (command->model);
}

struct child
launch (enum plugin plugin, bool on_simulator, const char *const *argv,
        const char *const *settings)
{
  struct command command;

  log_text ("== %s, plugin %s%s:", kit.part, plugin_names[plugin],
            on_simulator ? ", on the simulator" : "");
  for (const char *const *word = settings; *word; word++)
    log_text (" %s", *word);
  for (const char *const *word = argv; *word; word++)
    log_text (" %s", *word);

  compose (&command, plugin, on_simulator, argv, settings);
  struct child child
      = child_run (command.argv, command.settings,
                   fmin (kit.child_seconds, kit.deadline - wall_seconds ()));
  free_command (&command);
  log_text ("\n%.8000s%.8000s-- status %d after %.2f s\n", child.out, child.err,
            child.status, child.seconds);
  return child;
}

void
launch_in_background (const char *const *argv)
{
  struct command command;
  int null = open ("/dev/null", O_WRONLY | O_CLOEXEC);

  compose (&command, GCC, false, argv, (const char *[]){ NULL });
  child_start (command.argv, command.settings, null, null);
  free_command (&command);
  close (null);
}

json_t *
objects_from (const struct child *child)
{
  json_t *objects = json_array ();

  for (const char *line = child->out; *line; line += strspn (line, "\n"))
    {
      size_t length = strcspn (line, "\n");

      if (*line == '{')
        json_array_append_new (objects, json_loadb (line, length, 0, NULL));
      line += length;
    }
  return objects;
}

/* Return the first line of TEXT that is neither empty nor JSON, for the caller
   to free.  Later errors are mostly what follows from the first.  */

static char *
first_line (const char *text)
{
  while (*(text += strspn (text, "\n")) == '{')
    text += strcspn (text, "\n");

  size_t length = strcspn (text, "\n");
  return text_of ("%.*s", (int) (length < 300 ? length : 300), text);
}

char *
last_words (const struct child *child)
{
  char *line = first_line (child->out), *words;

  if (!*line)
    {
      free (line);
      line = first_line (child->err);
    }
  if (child->status == CHILD_TIMED_OUT)
    words = text_of ("killed after %.0f s", child->seconds);
  else if (child->status > 128)
    words = text_of ("signal %d%s%s", child->status - 128, *line ? ": " : "",
                     line);
  else if (*line)
    return line;
  else
    words = text_of ("exit status %d", child->status);
  free (line);
  return words;
}

void
fail_child (const char *what, const struct child *child)
{
  char *words = last_words (child);

  fail (what, words);
  free (words);
}
