// The CUDA C twin of `bench_kernels::blur`: one pixel for each thread.
extern "C" __global__ void __launch_bounds__(256)
    blur(cudaTextureObject_t image, float *__restrict__ out, int rows, int columns) {
  constexpr float WEIGHTS[5] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  if (x >= columns || y >= rows) return;
  float left = x - 1.5f, top = y - 1.5f, sum = 0.0f;
#pragma unroll
  for (int dy = 0; dy < 5; dy++) {
#pragma unroll
    for (int dx = 0; dx < 5; dx++)
      sum += WEIGHTS[dy] * WEIGHTS[dx] * tex2D<float>(image, left + dx, top + dy);
  }
  out[y * columns + x] = sum;
}
