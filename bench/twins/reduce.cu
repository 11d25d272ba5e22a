// The CUDA C twin of `bench_kernels::reduce`: adds n values, of any number, to `total`.
constexpr int BLOCK = 256, WARPS = BLOCK / 32;

extern "C" __global__ void __launch_bounds__(BLOCK)
    reduce(const float *__restrict__ values, float *__restrict__ total, int n) {
  __shared__ float totals[WARPS];
  int first = blockIdx.x * BLOCK + threadIdx.x, step = gridDim.x * BLOCK;
  float sum = first < n % 4 ? values[n / 4 * 4 + first] : 0.0f;
#pragma unroll 4
  for (int i = first; i < n / 4; i += step) {
    float4 v = reinterpret_cast<const float4 *>(values)[i];
    sum += (v.x + v.y) + (v.z + v.w);
  }
#pragma unroll
  for (int by = 16; by > 0; by /= 2) sum += __shfl_down_sync(~0u, sum, by);
  if (threadIdx.x % 32 == 0) totals[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x == 0) {
#pragma unroll
    for (int warp = 1; warp < WARPS; warp++) sum += totals[warp];
    atomicAdd(total, sum);
  }
}
