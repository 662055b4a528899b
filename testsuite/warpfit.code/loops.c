/* OpenACC loops, which are read and never run.  The comment before a directive
   has what its kernel must show when each scalar is 1000.  A word that ends in
   '?' may instead be unknown without -O.  */

#pragma acc routine gang
__attribute__ ((noinline)) void
fill (double *a, int n)
{
#pragma acc loop gang
  for (int i = 0; i < n; i++)
    a[i] = i;
}

#pragma acc routine vector
__attribute__ ((noinline)) void
fill_row (double *a, int n)
{
#pragma acc loop vector
  for (int i = 0; i < n; i++)
    a[i] = i;
}

void
flat (double *a, int n, long wide, unsigned natural)
{
  /* levels=gv loop=gv constant=777 short=1? finish=none */
#pragma acc parallel loop deviceptr(a)
  for (int i = 0; i < 777; i++)
    a[i] = i;

    /* levels=gv loop=gv constant=0 count=1000? short=1? */
#pragma acc parallel loop deviceptr(a)
  for (int i = 0; i < n; i++)
    a[i] = i;

    /* levels=gwv loop=gwv count=998? */
#pragma acc parallel loop gang worker vector deviceptr(a)
  for (long i = 1; i < wide - 1; i++)
    a[i] = 1;

    /* loop=gwv count=1001? */
#pragma acc parallel loop gang worker vector num_workers(6) deviceptr(a)
  for (unsigned i = 0; i <= natural; i++)
    a[i] = 1;

    /* loop=gv count=334? */
#pragma acc parallel loop vector_length(128) deviceptr(a)
  for (int i = 0; i < n; i += 3)
    a[i] = 1;

    /* loop=gv count=143? */
#pragma acc parallel loop deviceptr(a)
  for (int i = n; i > 0; i -= 7)
    a[i] = 1;

    /* levels=g loop=g count=1000? */
#pragma acc parallel loop gang deviceptr(a)
  for (int i = 0; i < n; i++)
    a[i] = 1;

    /* loop=gv constant=1200 */
#pragma acc parallel loop collapse(2) deviceptr(a)
  for (int i = 0; i < 30; i++)
    for (int j = 0; j < 40; j++)
      a[40 * i + j] = 1;

      /* loop=gv count=1000000? */
#pragma acc parallel loop collapse(2) deviceptr(a)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[n * i + j] = 1;
}

void
nested (double *a, int n)
{
  /* levels=gwv loop=gw count=1000? short=0 */
#pragma acc parallel loop deviceptr(a)
  for (int i = 0; i < n; i++)
#pragma acc loop
    for (int j = 0; j < n; j++)
      a[n * i + j] = 1;

      /* levels=gwv loop=g count=998? short=0 */
#pragma acc parallel loop deviceptr(a)
  for (int i = 1; i < n - 1; i++)
#pragma acc loop
    for (int j = 0; j < n; j++)
#pragma acc loop
      for (int k = 0; k < n; k++)
        a[(n * i + j) * n + k] = 1;

        /* levels=gv loop=g count=1000? short=0 */
#pragma acc parallel loop gang deviceptr(a)
  for (int i = 0; i < n; i++)
    fill_row (a + n * i, n);
}

void
uncertain (double *a, int *bound, int n)
{
  /* loop=gv count=0 */
#pragma acc parallel loop deviceptr(a, bound)
  for (int i = 0; i < *bound; i++)
    a[i] = 1;

    /* The bound is stored before it is read.  */
    /* loop=gv count=0 */
#pragma acc parallel deviceptr(a, bound) copy(n)
  {
    __atomic_fetch_add (bound, 1, __ATOMIC_SEQ_CST);
    int end = n;
#pragma acc loop
    for (int i = 0; i < end; i++)
      a[i] = 1;
  }

  /* loop=gv count=0 */
#pragma acc parallel deviceptr(a)
  {
#pragma acc loop
    for (int i = 0; i < 10; i++)
      a[i] = 1;
#pragma acc loop
    for (int i = 10; i < 100000; i++)
      a[i] = 2;
  }

  /* loop= count=0 */
#pragma acc parallel loop gang(static : 2) vector deviceptr(a)
  for (int i = 0; i < n; i++)
    a[i] = 1;

    /* loop= count=0 */
#pragma acc parallel deviceptr(a)
  fill (a, n);

  /* levels= loop= count=0 */
#pragma acc serial loop seq deviceptr(a)
  for (int i = 1; i < n; i++)
    a[i] += a[i - 1];
}

void
finishes (double *a, int *bins, int n)
{
  double sum = 0, most = 0;
  float single = 0;
  double _Complex pair = 0;

  /* count=1000? finish=swap sm_50=swap sm_60=atomic sums=1 */
#pragma acc parallel loop reduction(+ : sum) deviceptr(a)
  for (int i = 0; i < n; i++)
    sum += a[i];

    /* loop=gwv finish=swap sm_50=atomic sm_60=atomic */
#pragma acc parallel loop gang worker vector reduction(+ : single) deviceptr(a)
  for (int i = 0; i < n; i++)
    single += (float) a[i];

    /* finish=swap sm_60=atomic? sums=1? */
#pragma acc parallel loop reduction(max : most) deviceptr(a)
  for (int i = 0; i < n; i++)
    most = a[i] > most ? a[i] : most;

    /* finish=lock */
#pragma acc parallel loop reduction(+ : pair) deviceptr(a)
  for (int i = 0; i < n; i++)
    pair += a[i];

    /* An atomic in the loop is no finish.  */
    /* finish=none sums=1 */
#pragma acc parallel loop deviceptr(a, bins)
  for (int i = 0; i < n; i++)
#pragma acc atomic
    a[bins[i]] += 1;
}

int
main (void)
{
  return 0;
}
