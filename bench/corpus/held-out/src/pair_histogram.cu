// The CUDA C twin of `pair_histogram.rs`.
extern "C" __global__ void __launch_bounds__(256)
    pair_histogram(float scale, const float2 *__restrict__ points,
                   const float2 *__restrict__ probes, unsigned *__restrict__ counts, int len, int n,
                   int count) {
  __shared__ unsigned bins[128];
  if (threadIdx.x < 128) bins[threadIdx.x] = 0;
  __syncthreads();
  int i = blockIdx.x * 256 + threadIdx.x;
  if (i < n) {
    float2 point = points[i];
    for (int p = 0; p < count; p++) {
      float dx = point.x - probes[p].x, dy = point.y - probes[p].y;
      atomicAdd(&bins[min((int)(sqrtf(dx * dx + dy * dy) * scale), 127)], 1);
    }
  }
  __syncthreads();
  if (threadIdx.x < 128) atomicAdd(&counts[threadIdx.x], bins[threadIdx.x]);
}
