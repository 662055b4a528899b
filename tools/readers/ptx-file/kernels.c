/* Making a record of each kernel in PTX.  */

#include <stdlib.h>

#include "internal.h"
#include "readers/ptx-file/program.h"

/* From GCC 14 on, libgomp launches each OpenMP kernel with this much dynamic
   shared memory, as the pool of its low-latency allocator.  */

enum
{
  OPENMP_SHARED_POOL = 8192
};

/* What holds for all the kernels of a program.  */

struct ptx_image
{
  struct wf_program *program;
  struct wf_call_walk walk;
  const struct wf_ptx_set *set;
  bool relocatable;
  struct wf_map rows; /* From names to places in SET's kernels.  */
};

static int
by_place (const void *left, const void *right)
{
  const struct wf_placed_variable *a = left, *b = right;

  if (a->rank != b->rank)
    return a->rank < b->rank ? -1 : 1;
  return (a->symbol > b->symbol) - (a->symbol < b->symbol);
}

static uint64_t
round_up (uint64_t size, uint64_t align)
{
  return align > 1 ? wf_divide_up (size, align) * align : size;
}

/* Set RECORD->static_shared by laying out the variables in WALK as ptxas
   does.  */

static bool
lay_out_shared (struct wf_call_walk *walk, const struct wf_module *module,
                struct wf_record *record)
{
  uint64_t size = 0;

  qsort (walk->variables, walk->variable_count, sizeof *walk->variables,
         by_place);
  for (size_t i = 0; i < walk->variable_count; i++)
    {
      const struct wf_symbol *variable
          = &walk->program->symbols[walk->variables[i].symbol];

      size = round_up (size, variable->align) + variable->size;
    }
  size = round_up (size, module->dynamic_align);
  record->static_shared = (uint32_t) size;
  return size < WF_UNSTATED
         || wf_fail (walk->program->reader,
                     "'%.200s' declares 4 GiB or more of shared memory",
                     record->name);
}

static uint32_t
unless_zero (uint32_t figure)
{
  return figure ? figure : WF_UNSTATED;
}

static void
copy_bounds (struct wf_record *record, const struct wf_ptx_function *header)
{
  memcpy (record->max_block, header->max_threads, sizeof record->max_block);
  memcpy (record->required_block, header->required_threads,
          sizeof record->required_block);
  memcpy (record->cluster, header->required_cluster, sizeof record->cluster);
  record->max_threads = wf_shape_size (record->max_block);
  record->required_threads = wf_shape_size (record->required_block);
  record->max_registers = unless_zero (header->max_registers);
  record->min_blocks = unless_zero (header->min_blocks);
  record->max_cluster_blocks = unless_zero (header->max_cluster_blocks);
  record->explicit_cluster = header->explicit_cluster;
  record->blocks_are_clusters = header->blocks_are_clusters;
}

/* Give RECORD the place of the kernel that WALK has followed.  GCC's OpenMP
   kernels have no lines of their own, so for GCC's code take the first callee
   in the same module that has any.  */

static bool
set_source (const struct wf_call_walk *walk, struct wf_record *record)
{
  struct wf_program *program = walk->program;
  const struct wf_symbol *kernel = &program->symbols[walk->functions[0]];
  const struct wf_module *module = &program->modules[kernel->module];
  struct wf_location source = kernel->source;

  for (size_t i = 1; module->by_gcc && !source.line && i < walk->named_count;
       i++)
    if (program->symbols[walk->functions[i]].module == kernel->module)
      source = program->symbols[walk->functions[i]].source;

  struct wf_source_file *file
      = wf_find_source_file (program, module, source.file);
  if (!file || file->name.length == 0 || source.line == 0)
    return true;
  if (!file->kept)
    {
      char *name = wf_keep (program->reader,
                            file->directory.length + file->name.length + 2);

      if (!name)
        return false;

      char *end = name;
      if (file->directory.length && *file->name.text != '/')
        {
          end = mempcpy (end, file->directory.text, file->directory.length);
          *end++ = '/';
        }
      memcpy (end, file->name.text, file->name.length);
      wf_unescape_file_name (name, module->by_gcc);
      file->kept = name;
    }
  record->source_file = file->kept;
  record->source_line = source.line;
  return true;
}

/* Add to RECORD what GCC's code shows.  */

static void
describe_gcc_kernel (struct ptx_image *image, const struct wf_symbol *kernel,
                     struct wf_record *record)
{
  struct wf_program *program = image->program;
  bool openmp = false;

  for (size_t i = 0; i < image->walk.named_count; i++)
    openmp |= wf_ptx_span_is (program->symbols[image->walk.functions[i]].name,
                              "gomp_nvptx_main");

  record->stated_by = WF_BY_GCC;
  record->model = openmp ? WF_OFFLOAD_OPENMP : WF_OFFLOAD_OPENACC;
  if (openmp)
    {
      record->soft_stack = wf_min (WF_UNSTATED - 1, kernel->frames.soft);
      record->lane_overflow = unless_zero (kernel->frames.lane_overflow);
      if (record->uses_dynamic_shared)
        record->dynamic_shared = OPENMP_SHARED_POOL;
      return;
    }

  const struct wf_slot *row
      = wf_map_find (&image->rows, kernel->name.text, kernel->name.length);
  if (row)
    {
      record->gangs = image->set->kernels[row->value].gangs;
      record->workers = image->set->kernels[row->value].workers;
      record->vector_length = image->set->kernels[row->value].vector_length;
    }
}

static bool
add_kernel (struct ptx_image *image, uint32_t index)
{
  struct wf_program *program = image->program;
  struct wf_reader *reader = program->reader;
  const struct wf_symbol *kernel = &program->symbols[index];
  const struct wf_module *module = &program->modules[kernel->module];
  struct wf_record record = wf_blank_record (WF_IMAGE_PTX, WF_BY_PTX);

  /* GCC 15 adds kernels that run the image's constructors and destructors.  */
  if (module->by_gcc && strncmp (kernel->name.text, "__do_global_", 12) == 0)
    return true;

  record.name = wf_keep_name (reader, kernel->name.text, kernel->name.length);
  if (!record.name || !wf_follow_calls (&image->walk, index)
      || !lay_out_shared (&image->walk, module, &record)
      || !set_source (&image->walk, &record))
    return false;
  record.arch = module->arch;
  record.arch_suffix = module->arch_suffix;
  copy_bounds (&record, &program->kernels[kernel->kernel]);
  record.min_stack = wf_min (WF_UNSTATED - 1, kernel->frames.local);
  record.uses_dynamic_shared = image->walk.uses_dynamic_shared;
  record.unlinked = image->relocatable || image->walk.unresolved;
  record.ptx = image->set;
  if (module->by_gcc)
    describe_gcc_kernel (image, kernel, &record);
  return wf_add_record (reader, &record, reader->entry_count);
}

/* Return whether PROGRAM can be compiled with no linker.  libgomp always links
   GCC's code.  */

static bool
stands_alone (const struct wf_program *program)
{
  if (program->module_count != 1 || program->modules->by_gcc
      || program->modules->has_extern_data)
    return false;
  for (size_t i = 0; i < program->use_count; i++)
    if (wf_is_unresolved (
            &program->symbols[program->symbols[program->uses[i]].definition]))
      return false;
  return true;
}

bool
wf_add_ptx_kernels (struct wf_program *program, struct wf_ptx_set *set,
                    bool relocatable)
{
  struct ptx_image image = {
    .program = program,
    .set = set,
    .relocatable = relocatable,
  };
  bool ok = wf_start_walk (&image.walk, program) && wf_sum_frames (program);

  set->whole_program = !relocatable && stands_alone (program);
  for (uint32_t i = 0; ok && i < set->kernel_count; i++)
    ok = wf_map_set (&image.rows, set->kernels[i].name,
                     strlen (set->kernels[i].name), i)
         || wf_out_of_memory (program->reader);
  for (uint32_t i = 0; ok && i < program->symbol_count; i++)
    if (program->symbols[i].kind == WF_SYMBOL_KERNEL
        && program->symbols[i].defined)
      ok = add_kernel (&image, i);
  wf_map_clear (&image.rows);
  wf_end_walk (&image.walk);
  return ok;
}
