/* The main thread calls exit while another keeps launching, and a handler that
   runs after libgomp's starts a third and takes its time.  */

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

static sem_t launched;

static void *
keep_launching (void *unused)
{
  for (;; sem_post (&launched))
    {
      long sum = 0;

#pragma acc parallel loop num_gangs(1) reduction(+ : sum)
      for (int i = 0; i < 100; i++)
        sum += i;
      if (sum != 4950)
        _exit (9);
    }
  return unused;
}

static void
linger (void)
{
  pthread_t thread;

  pthread_create (&thread, NULL, keep_launching, NULL);
  usleep (200000);
}

int
main (void)
{
  pthread_t thread;

  atexit (linger);
  sem_init (&launched, 0, 0);
  pthread_create (&thread, NULL, keep_launching, NULL);
  sem_wait (&launched);
  exit (7);
}
