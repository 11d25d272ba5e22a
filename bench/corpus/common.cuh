// What the corpus's twins share. The benchmark compiles this and a half's twins as one file.
#include <math.h>
#include <stdint.h>

struct Add {
  __device__ float operator()(float a, float b) const { return a + b; }
};

struct Max {
  __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

// Every lane gets the result.
template <class Op> __device__ float warp_reduce(float value, Op op) {
#pragma unroll
  for (int by = 16; by > 0; by /= 2) value = op(value, __shfl_xor_sync(~0u, value, by));
  return value;
}

// Every thread gets the result. Each operator has its own shared array, so a kernel may call this
// once for each with no barrier in between.
template <int THREADS, class Op> __device__ float block_reduce(float value, Op op) {
  __shared__ float totals[THREADS / 32];
  value = warp_reduce(value, op);
  if (threadIdx.x % 32 == 0) totals[threadIdx.x / 32] = value;
  __syncthreads();
  value = totals[0];
#pragma unroll
  for (int warp = 1; warp < THREADS / 32; warp++) value = op(value, totals[warp]);
  return value;
}
