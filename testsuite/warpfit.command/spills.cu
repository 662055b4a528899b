/* 48 doubles do not fit the 32 registers that this launch bound leaves.  */

__global__ void __launch_bounds__ (1024, 2) heavy (double *x, int n)
{
  double v[48];
  int i = blockIdx.x * blockDim.x + threadIdx.x;

#pragma unroll
  for (int k = 0; k < 48; k++)
    v[k] = x[i + k * n];
  for (int t = 0; t < n; t++)
#pragma unroll
    for (int k = 0; k < 48; k++)
      v[k] = v[k] * v[(k + 7) % 48] + 1;
#pragma unroll
  for (int k = 0; k < 48; k++)
    x[i + k * n] = v[k];
}

__global__ void
light (double *x)
{
  x[threadIdx.x] = 0;
}
