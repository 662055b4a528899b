/* An image with constructors and destructors, which GCC makes from version 15
   on, so this one is written by hand.  With an argument it has the forms that
   take a soft stack.  */

#include <openacc.h>
#include <stdio.h>
#include <string.h>

#define HEAD                                                                   \
  ".version 6.0\n.target sm_30\n.address_size 64\n"                            \
  ".visible .global .align 4 .u32 count = 0;\n"                                \
  ".visible .entry heavy (.param .u64 block)\n{\nret;\n}\n"
#define COUNT                                                                  \
  ".reg .u32 %n;\nld.global.u32 %n, [count];\nadd.u32 %n, %n, 1;\n"            \
  "st.global.u32 [count], %n;\n"
#define PLAIN(list)                                                            \
  ".visible .entry __do_global_" list "__entry\n{\n" COUNT "ret;\n}\n"
#define STACKED(list)                                                          \
  ".visible .entry __do_global_" list "__entry__mgomp (.param .u64 top)\n"     \
  "{\n.reg .u64 %top;\n" COUNT "ld.param.u64 %top, [top];\n"                   \
  "st.u32 [%top+-4], %n;\nret;\n}\n"

void GOMP_offload_register_ver (unsigned, const void *, int, const void *);

static int count;

static void
heavy (void)
{
}

int
main (int argc, char **argv)
{
  static struct
  {
    const char *text;
    size_t size;
  } object;
  static const char *const names[] = { "count" };
  static const struct
  {
    const char *name;
    unsigned short dim[3];
  } kernel = { "heavy", { 1, 32, 32 } };
  static const struct
  {
    const void *list;
    unsigned count;
  } image[] = { { &object, 1 }, { names, 1 }, { &kernel, 1 } };
  static const void *const functions[] = { heavy };
  static const void *const variables[] = { &count, (void *) sizeof count };
  static const void *const host[]
      = { functions, functions + 1, variables, variables + 2 };

  object.text = argv[argc - 1][0] == '+' ? HEAD STACKED ("ctors")
                        STACKED ("dtors")
                                         : HEAD PLAIN ("ctors") PLAIN ("dtors");
  object.size = strlen (object.text) + 1;
  GOMP_offload_register_ver (0x10001, host, acc_device_nvidia, image);
  acc_init (acc_device_nvidia);
  acc_update_self (&count, sizeof count);
  puts (count == 1 ? "right" : "wrong");
}
