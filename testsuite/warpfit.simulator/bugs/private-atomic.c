/* An iteration counts into a variable of its own, through an atomic helper.  */

#pragma acc routine seq
static void __attribute__ ((noipa)) bump (int *counter)
{
#pragma acc atomic update
  *counter += 1;
}

int
main (void)
{
  int counts[64];

#pragma acc parallel loop gang vector copyout(counts)
  for (int i = 0; i < 64; i++)
    {
      int mine = 0;

      bump (&mine);
      counts[i] = mine;
    }
  return counts[5] != 1;
}
