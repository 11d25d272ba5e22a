// The CUDA C twin of `bench_kernels::histogram`: counts n bytes, of any number, 16 at a time.
constexpr int BLOCK = 256;

extern "C" __global__ void __launch_bounds__(BLOCK)
    histogram(const unsigned char *__restrict__ bytes, unsigned *__restrict__ counts, int n) {
  __shared__ unsigned bins[BLOCK];
  bins[threadIdx.x] = 0;
  __syncthreads();
  int first = blockIdx.x * BLOCK + threadIdx.x, step = gridDim.x * BLOCK;
  for (int i = first; i < n / 16; i += step) {
    uint4 v = reinterpret_cast<const uint4 *>(bytes)[i];
    unsigned words[4] = {v.x, v.y, v.z, v.w};
#pragma unroll
    for (int k = 0; k < 16; k++) atomicAdd(&bins[words[k / 4] >> k % 4 * 8 & 255], 1);
  }
  if (first < n % 16) atomicAdd(&bins[bytes[n / 16 * 16 + first]], 1);
  __syncthreads();
  atomicAdd(&counts[threadIdx.x], bins[threadIdx.x]);
}
