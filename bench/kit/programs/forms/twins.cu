/* The loop forms as a CUDA programmer would write them, for blocks of whole
   warps.  */

#define TWIN(name)                                                             \
  extern "C" __global__ void name (int n, double *__restrict__ out,            \
                                   const double *__restrict__ x,               \
                                   const double *__restrict__ y)

#define GRID_STRIDE(i, count)                                                  \
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < (count);             \
       i += gridDim.x * blockDim.x)

enum operation
{
  SUM,
  MIN,
  MAX
};

static __device__ double
combine (enum operation how, double a, double b)
{
  return how == SUM ? a + b : how == MIN ? fmin (a, b) : fmax (a, b);
}

/* Return to every thread the block's VALUEs, combined.  */

static __device__ double
over_block (enum operation how, double value)
{
  __shared__ double of_warp[32];

  for (int distance = 16; distance > 0; distance /= 2)
    value = combine (how, value, __shfl_xor_sync (~0u, value, distance));
  __syncthreads ();
  if (threadIdx.x % 32 == 0)
    of_warp[threadIdx.x / 32] = value;
  __syncthreads ();
  value = of_warp[0];
#pragma unroll 1
  for (int warp = 1; warp < blockDim.x / 32; warp++)
    value = combine (how, value, of_warp[warp]);
  return value;
}

TWIN (triad)
{
  GRID_STRIDE (i, n)
    out[i] = x[i] + 3 * y[i];
}

TWIN (dot)
{
  double total = 0;

  GRID_STRIDE (i, n)
    total += x[i] * y[i];
  total = over_block (SUM, total);
  if (threadIdx.x == 0)
    atomicAdd (out, total);
}

TWIN (extremes)
{
  double total = 0, low = 9, high = 0;

  GRID_STRIDE (i, n)
    {
      total += x[i];
      low = x[i] < low ? x[i] : low;
      high = x[i] > high ? x[i] : high;
    }
  total = over_block (SUM, total);
  low = over_block (MIN, low);
  high = over_block (MAX, high);

  /* Positive doubles are in the order of their bits.  */
  if (threadIdx.x == 0)
    {
      atomicAdd (out, total);
      atomicMin ((long long *) out + 1, __double_as_longlong (low));
      atomicMax ((long long *) out + 2, __double_as_longlong (high));
    }
}

TWIN (stencil)
{
  int row = n + 2, plane = row * row;

  GRID_STRIDE (cell, n * n * n)
    {
      int i = cell % n, j = cell / n % n, k = cell / n / n;
      int at = (k + 1) * plane + (j + 1) * row + i + 1;

      out[cell] = x[at - plane] + x[at - row] + x[at - 1] + x[at + 1]
                  + x[at + row] + x[at + plane] + 2 * x[at];
    }
}

TWIN (matmul)
{
  int depth = n / 64 + 1;

  GRID_STRIDE (cell, n * n)
    {
      int i = cell % n, j = cell / n;
      double total = 0;

      for (int k = 0; k < depth; k++)
        total += x[j * depth + k] * y[k * n + i];
      out[cell] = total;
    }
}

TWIN (libm)
{
  GRID_STRIDE (i, n)
    out[i] = exp (-x[i]) + log (y[i]);
}

TWIN (bins)
{
  GRID_STRIDE (i, n)
    {
      double bins[8] = { 0 };

      for (int k = 0; k < 8; k++)
        bins[(int) (8 * x[i + k]) & 7] += x[i + k];
      out[i] = bins[i & 7];
    }
}

TWIN (rows)
{
  for (int j = blockIdx.x; j < n; j += gridDim.x)
    {
      double scale = y[j];

      for (int i = threadIdx.x; i < n; i += blockDim.x)
        out[j * n + i] = scale * x[j * n + i];
    }
}

TWIN (normalize)
{
  for (int j = blockIdx.x; j < n; j += gridDim.x)
    {
      double total = 0;

      for (int i = threadIdx.x; i < n; i += blockDim.x)
        total += x[j * n + i];
      total = over_block (SUM, total);
      for (int i = threadIdx.x; i < n; i += blockDim.x)
        out[j * n + i] = x[j * n + i] / total;
    }
}
