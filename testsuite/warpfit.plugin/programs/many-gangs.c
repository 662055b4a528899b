/* Constant gang counts on both sides of 16 bits.  GCC cuts those of the
   functions whose names begin with "cut".  */

enum
{
  COUNT = 1000000
};

static char a[COUNT];

#define PRAGMA(...) _Pragma (#__VA_ARGS__)
#define REGION(name, bound, ...)                                               \
  void name (int n)                                                            \
  {                                                                            \
    PRAGMA (acc parallel loop __VA_ARGS__)                                     \
    for (int i = 0; i < (bound); i++)                                          \
      a[i] = (char) (a[i] * n / 70000);                                        \
  }

REGION (cut_variable, n, num_gangs (70000))
REGION (cut_to_zero, n, gang num_gangs (65536))
REGION (cut_open_workers, n, gang worker vector num_gangs (70000))
REGION (cut_constant, COUNT, gang num_gangs (70000))
REGION (cut_constant_vector, COUNT,
        gang worker vector num_gangs (66000) num_workers (2))
REGION (whole_variable, n, num_gangs (4464))
REGION (whole_constant, COUNT, gang num_gangs (65535))
REGION (whole_short, 100, gang num_gangs (4464))
REGION (whole_run_time, n, gang num_gangs (n))
REGION (whole_open, COUNT, gang)
REGION (whole_once, 1, gang)

int
main (int argc, char **argv)
{
  void (*const regions[]) (int)
      = { cut_variable,        cut_to_zero,    cut_open_workers, cut_constant,
          cut_constant_vector, whole_variable, whole_constant,   whole_short,
          whole_run_time,      whole_open,     whole_once };

  for (int round = 0; round < 2; round++)
    for (unsigned i = 0; i < sizeof regions / sizeof *regions; i++)
      regions[i](argc * 70000);
  return !argv;
}
