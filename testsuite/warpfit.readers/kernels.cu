// Kernels for nvcc to build, whose figures ptxas and nvlink report.

extern __shared__ float pool[];

__device__ __noinline__ float
pick (const float *p, int i)
{
  __shared__ float kept[33];
  float spare[20];

  for (int j = 0; j < 20; j++)
    spare[j] = p[j * i];
  kept[i] = spare[i % 20];
  return kept[threadIdx.x];
}

template <int N, typename T>
__global__ void __launch_bounds__ (192)
tile (T *p)
{
  __shared__ T block[N];

  block[threadIdx.x] = p[0];
  __syncthreads ();
  p[threadIdx.x] = block[N - 1 - threadIdx.x];
}

template __global__ void tile<1000> (float *);
template __global__ void tile<24> (double *);

extern "C" __global__ void
caller (float *p, int i)
{
  p[0] = pick (p, i);
}

__global__ void
dynamic (float *p)
{
  pool[threadIdx.x] = p[0];
  __syncthreads ();
  p[1] = pool[3];
}

int
main ()
{
}
