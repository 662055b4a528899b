/* A compiler's or linker's error, in words and as JSON.  */

#include "warpfit/render/build-error.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <string.h>

#include "warpfit/command.h"
#include "warpfit/render/json.h"
#include "warpfit/render/names.h"

enum
{
  /* CUDA 13 compiles for nothing older, and no toolkit has dropped it yet.  */
  OLDEST_CURRENT_ARCH = 75
};

static const char *const tools[] = { [WF_TOOL_PTXAS] = "ptxas",
                                     [WF_TOOL_NVLINK] = "nvlink",
                                     [WF_TOOL_NVCC] = "nvcc",
                                     [WF_TOOL_DRIVER] = "the driver",
                                     [WF_TOOL_OTHER] = "the build" };

static const char *
subject (const struct wf_build_error *error)
{
  return error->kernel
             ? wf_format ("kernel '%s'", wf_readable_name (error->kernel))
             : "the module";
}

static const char *
too_much (const struct wf_build_error *error, const char *what,
          const char *cure)
{
  if (!error->used)
    return wf_format ("%s uses too much %s; %s", subject (error), what, cure);
  return wf_format ("%s uses %" PRIu64 " bytes of %s, and may have %" PRIu64
                    "; %s",
                    subject (error), error->used, what, error->limit, cure);
}

static const char *
callee_registers (const struct wf_build_error *error)
{
  return wf_format (
      "%s may have %" PRIu64 " registers, and calls '%s', which has %" PRIu64
      "; compile that function with -maxrregcount=%" PRIu64
      ", or loosen the kernel's launch bounds",
      subject (error), error->limit, wf_readable_name (error->symbol),
      error->used, error->limit);
}

static const char *
register_cap (const struct wf_build_error *error)
{
  return wf_format (
      "%s cannot be compiled with %s registers; raise -maxrregcount%s, or "
      "loosen its launch bounds",
      subject (error),
      error->limit ? wf_format ("%" PRIu64, error->limit) : "so few",
      error->used ? wf_format (" to %" PRIu64, error->used) : "");
}

static const char *
unknown_arch (const struct wf_build_error *error)
{
  if (error->arch >= OLDEST_CURRENT_ARCH)
    return wf_format (
        "it does not know sm_%u; use a CUDA toolkit that does, or "
        "build for an older architecture and keep its PTX",
        error->arch);

  const char *cure = wf_format (
      "it does not compile for sm_%u, which newer toolkits have dropped; build "
      "for sm_%u or later (nvcc -arch=sm_%u), or use an older toolkit",
      error->arch, OLDEST_CURRENT_ARCH, OLDEST_CURRENT_ARCH);
  if (error->tool != WF_TOOL_PTXAS)
    return cure;

  /* GCC's assembler only has ptxas verify the PTX, if it finds one.  */
  return wf_format ("%s.  With GCC, add "
                    "-foffload-options=nvptx-none=-misa=sm_%u, or take ptxas "
                    "off PATH while you build",
                    cure, OLDEST_CURRENT_ARCH);
}

/* Return the library of GCC's for the GPU that defines SYMBOL, or null.  The
   host's libm, which the command is linked with, has the same functions.  */

static const char *
device_library (const char *symbol)
{
  void *function = dlsym (RTLD_DEFAULT, symbol);
  Dl_info owner;

  if (wf_starts_with (symbol, "__atomic_"))
    return "atomic";
  if (wf_starts_with (symbol, "_gfortran"))
    return "gfortran";
  return function && dladdr (function, &owner)
                 && wf_starts_with (basename (owner.dli_fname), "libm.")
             ? "m"
             : NULL;
}

static const char *
undefined_symbol (const struct wf_build_error *error)
{
  const char *name = wf_readable_name (error->symbol);
  const char *library = device_library (error->symbol);

  if (library && error->tool != WF_TOOL_PTXAS && error->tool != WF_TOOL_NVLINK)
    return wf_format ("'%s' is in lib%s, which GCC links for the GPU only if "
                      "it is told to; link with -foffload-options=-l%s",
                      name, library, library);
  return wf_format (
      "'%s' is not defined for the GPU; compile its file for the GPU too and "
      "link it (nvcc -rdc=true; in GCC, 'declare target' or 'acc routine')",
      name);
}

/* Return the explanation of ERROR, or null if its own words are the best.  */

static const char *
explanation (const struct wf_build_error *error)
{
  switch (error->kind)
    {
    case WF_BUILD_SHARED_MEMORY:
      return too_much (error, "static shared memory",
                       "use less, or in CUDA make it dynamic and opt in");
    case WF_BUILD_LOCAL_MEMORY:
      return too_much (error, "local memory",
                       "move its large arrays to global memory");
    case WF_BUILD_CONSTANT_MEMORY:
      return too_much (error, "constant memory",
                       "move its large tables to global memory");
    case WF_BUILD_PARAMETERS:
      return too_much (error, "parameters",
                       "pass large structures by a pointer to global memory");
    case WF_BUILD_CALLEE_REGISTERS:
      return error->symbol ? callee_registers (error) : NULL;
    case WF_BUILD_REGISTER_CAP:
      return register_cap (error);
    case WF_BUILD_UNDEFINED_SYMBOL:
      return error->symbol ? undefined_symbol (error) : NULL;
    case WF_BUILD_DUPLICATE_SYMBOL:
      return error->symbol
                 ? wf_format ("'%s' is defined more than once; define it in "
                              "one file, or make it inline or static",
                              wf_readable_name (error->symbol))
                 : NULL;
    case WF_BUILD_UNKNOWN_ARCH:
      return error->arch != WF_UNSTATED ? unknown_arch (error) : NULL;
    case WF_BUILD_TARGET_TOO_NEW:
      return "the PTX is for a newer architecture than it is compiled for; "
             "raise -arch, or make the PTX for an older one";
    case WF_BUILD_VERSION_TOO_NEW:
      return wf_format ("the PTX is of version %" PRIu64 ".%" PRIu64
                        ", and it knows only up to %" PRIu64 ".%" PRIu64
                        "; update it, or make the PTX with an older compiler",
                        error->used / 10, error->used % 10, error->limit / 10,
                        error->limit % 10);
    default:
      return NULL;
    }
}

const char *
wf_build_error_text (const struct wf_build_error *error)
{
  const char *text = explanation (error);

  return wf_format ("%s failed: %s", tools[error->tool],
                    text ? text : error->text);
}

json_t *
wf_build_error_json (const char *file, const struct wf_build_error *error)
{
  static const char *const kinds[]
      = { [WF_BUILD_OTHER] = "other",
          [WF_BUILD_SHARED_MEMORY] = "shared_memory",
          [WF_BUILD_LOCAL_MEMORY] = "local_memory",
          [WF_BUILD_CONSTANT_MEMORY] = "constant_memory",
          [WF_BUILD_PARAMETERS] = "parameters",
          [WF_BUILD_CALLEE_REGISTERS] = "callee_registers",
          [WF_BUILD_REGISTER_CAP] = "register_cap",
          [WF_BUILD_UNDEFINED_SYMBOL] = "undefined_symbol",
          [WF_BUILD_DUPLICATE_SYMBOL] = "duplicate_symbol",
          [WF_BUILD_UNKNOWN_ARCH] = "unknown_arch",
          [WF_BUILD_TARGET_TOO_NEW] = "target_too_new",
          [WF_BUILD_VERSION_TOO_NEW] = "version_too_new" };
  json_t *object = json_object ();

  wf_set_text (object, "file", file);
  wf_set_positive (object, "line", error->line);
  wf_set_text (object, "kind", kinds[error->kind]);
  wf_set_text (object, "kernel", error->kernel);
  wf_set_positive (object, "used", error->used);
  wf_set_positive (object, "limit", error->limit);
  wf_set_text (object, "message", wf_build_error_text (error));
  return object;
}
