// The CUDA C twin of `bench_kernels::scan`: prefix sums of each run of 1024, in n chunks of four.
constexpr int BLOCK = 256, WARPS = BLOCK / 32;

extern "C" __global__ void __launch_bounds__(BLOCK)
    scan(const uint4 *__restrict__ values, uint4 *__restrict__ sums, int n) {
  __shared__ unsigned totals[WARPS];
  int i = blockIdx.x * BLOCK + threadIdx.x, lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  uint4 own = i < n ? values[i] : make_uint4(0, 0, 0, 0);
  own.y += own.x, own.z += own.y, own.w += own.z;
  unsigned scanned = own.w;
#pragma unroll
  for (int by = 1; by < 32; by *= 2) {
    unsigned earlier = __shfl_up_sync(~0u, scanned, by);
    if (lane >= by) scanned += earlier;
  }
  if (lane == 31) totals[warp] = scanned;
  __syncthreads();
  unsigned before = scanned - own.w;
#pragma unroll
  for (int other = 0; other < WARPS - 1; other++) before += other < warp ? totals[other] : 0;
  if (i < n) sums[i] = make_uint4(own.x + before, own.y + before, own.z + before, own.w + before);
}
