// The CUDA C twin of `bench_kernels::stencil`: `old` has a border around the rows x columns of `out`.
extern "C" __global__ void __launch_bounds__(256)
    stencil(const float *__restrict__ old, float rate, float *__restrict__ out, int rows,
            int columns) {
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
  if (x >= columns || y >= rows) return;
  int pitch = columns + 2, at = (y + 1) * pitch + x + 1;
  float centre = old[at];
  float around = old[at - pitch] + old[at - 1] + old[at + 1] + old[at + pitch];
  out[y * columns + x] = centre + rate * (around - 4.0f * centre);
}
