/* What a verdict rests on that its file does not settle.  Each function here
   returns its note, or null where there is nothing to say.  */

#include "warpfit/assess/notes.h"

#include <inttypes.h>

#include "warpfit/render/json.h"
#include "warpfit/render/text.h"

enum
{
  /* Frames that take less than this on each SM fit in the memory of any GPU. */
  SMALL_STACKS_MIB = 64
};

const char *
wf_registers_note (const struct warpfit_device *device,
                   const struct warpfit_kernel *kernel, uint32_t threads,
                   uint32_t blocks)
{
  return wf_format ("this holds for up to %u registers a thread; give "
                    "--registers if it may have more",
                    wf_most_registers (device, *kernel, threads, blocks));
}

static const char *
registers (const struct wf_verdict *verdict,
           const struct warpfit_device *device)
{
  if (verdict->outcome != WF_LAUNCHES || verdict->registers_from)
    return NULL;
  return wf_registers_note (device, &verdict->kernel, verdict->threads,
                            verdict->at.blocks_per_sm);
}

static const char *
dynamic_shared (const struct wf_verdict *verdict,
                const struct warpfit_device *device)
{
  if (!verdict->unknown_dynamic_shared || verdict->outcome == WF_CANNOT_LAUNCH)
    return NULL;

  const struct warpfit_kernel *kernel = &verdict->kernel;
  uint32_t threads = verdict->threads, blocks = verdict->at.blocks_per_sm;
  uint32_t most = wf_most_dynamic_shared (device, *kernel, threads, 1, false);
  uint32_t opted = wf_most_dynamic_shared (device, *kernel, threads, 1, true);
  const char *text = wf_format (
      "its dynamic shared memory is of unknown size, and counts as none; give "
      "--dynamic-shared.  Up to %u bytes fit",
      most);

  if (opted > most)
    text = wf_format ("%s, or %u with --opt-in", text, opted);
  if (verdict->outcome != WF_LAUNCHES || blocks == 1)
    return text;
  return wf_format (
      "%s, and %u keep its %u blocks per SM", text,
      wf_most_dynamic_shared (device, *kernel, threads, blocks, false), blocks);
}

static const char *
cache (const struct wf_verdict *verdict, const struct warpfit_device *device)
{
  struct warpfit_kernel plain = verdict->kernel;

  if (verdict->outcome != WF_LAUNCHES
      || verdict->record.stated_by != WF_BY_NSIGHT)
    return NULL;
  plain.cache_preference = WARPFIT_CACHE_NO_PREFERENCE;
  plain.flags &= ~(uint32_t) WARPFIT_KERNEL_CARVEOUT;

  double occupancy = wf_occupancy (device, &plain, verdict->threads).occupancy;
  if (occupancy <= verdict->at.occupancy)
    return NULL;
  return wf_format (
      "its cache preference or carve-out leaves too little shared memory; with "
      "neither (--cache none), its occupancy is %s",
      wf_percent (occupancy));
}

static const char *
stack (const struct wf_verdict *verdict, const struct warpfit_device *device)
{
  const struct wf_record *record = &verdict->record;
  uint64_t bytes = verdict->kernel.local_bytes;
  uint64_t sm_mib = bytes * device->arch.warps_per_sm * WF_WARP_SIZE >> 20;

  if (verdict->outcome == WF_CANNOT_LAUNCH)
    return NULL;
  if (sm_mib >= SMALL_STACKS_MIB && !(device->sm_count && device->memory_bytes))
    return wf_format ("its stack of %" PRIu64 " bytes a thread takes %" PRIu64
                      " MiB for each SM; give %s to check that the GPU "
                      "has so much",
                      bytes, sm_mib,
                      device->memory_bytes ? "--sms" : "--device");

  /* The readers warn of a log or a cubin, and GCC's device runtime makes calls
     through pointers for every kernel.  */
  if (record->stack_unbounded && record->kind == WF_IMAGE_PTX
      && record->model == WF_OFFLOAD_NONE)
    return "its stack is of unknown size, because of recursion or a call "
           "through a pointer; set cudaLimitStackSize to what it needs";
  return NULL;
}

static const char *
cluster (const struct wf_verdict *verdict, const struct warpfit_device *device)
{
  struct warpfit_kernel opted_in = verdict->kernel;

  opted_in.flags |= WARPFIT_KERNEL_LARGE_CLUSTERS;
  if (verdict->plan.exceeded == WARPFIT_LIMIT_CLUSTER
      && wf_cluster_fits (device, &opted_in))
    return "give --cluster-opt-in if the program sets "
           "cudaFuncAttributeNonPortableClusterSizeAllowed";
  if (verdict->outcome == WF_CANNOT_LAUNCH || !verdict->record.explicit_cluster
      || verdict->kernel.cluster_x)
    return NULL;
  return wf_format ("it must be launched in clusters, of at most %u blocks; "
                    "give --cluster",
                    wf_cluster_allowed (device, &verdict->kernel));
}

static const char *
cooperative (const struct wf_verdict *verdict,
             const struct warpfit_device *device)
{
  if (!(verdict->request.flags & WARPFIT_COOPERATIVE)
      || verdict->outcome != WF_LAUNCHES)
    return NULL;

  const char *threads = wf_counted (verdict->threads, "thread");
  if (!device->sm_count)
    return wf_format ("a cooperative launch may have at most %s of %s for each "
                      "SM",
                      wf_counted (verdict->at.blocks_per_sm, "block"), threads);
  return wf_format ("a cooperative launch may have at most %s of %s%s",
                    wf_counted (wf_max_cooperative (verdict, device), "block"),
                    threads,
                    wf_cluster_blocks (&verdict->kernel) > 1
                        ? ", or fewer where clusters leave SMs unused"
                        : "");
}

static const struct
{
  const char *name;
  const char *(*text) (const struct wf_verdict *,
                       const struct warpfit_device *);
} notes[] = {
  [WF_NOTE_REGISTERS] = { "registers", registers },
  [WF_NOTE_DYNAMIC_SHARED] = { "dynamic_shared", dynamic_shared },
  [WF_NOTE_CACHE] = { "cache", cache },
  [WF_NOTE_STACK] = { "stack", stack },
  [WF_NOTE_CLUSTER] = { "cluster", cluster },
  [WF_NOTE_COOPERATIVE] = { "cooperative", cooperative },
};

const char *
wf_note_text (enum wf_note_kind kind, const struct wf_verdict *verdict,
              const struct warpfit_device *device)
{
  return notes[kind].text (verdict, device);
}

json_t *
wf_notes_json (const struct wf_verdict *verdict,
               const struct warpfit_device *device)
{
  json_t *list = json_array ();

  for (size_t i = 0; i < WF_NOTE_KINDS; i++)
    {
      const char *text = notes[i].text (verdict, device);
      if (!text)
        continue;

      json_t *object = wf_append (list, json_object ());
      wf_set_text (object, "kind", notes[i].name);
      wf_set_text (object, "text", text);
    }
  return list;
}
