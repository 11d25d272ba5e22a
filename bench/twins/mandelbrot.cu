// The CUDA C twin of `bench_kernels::mandelbrot`: one pixel for each thread. `__fmul_rn` keeps nvcc
// from fusing what the Rust kernel does not, and costs nothing: the square is needed twice.
extern "C" __global__ void __launch_bounds__(256)
    mandelbrot(float left, float top, float pixel, int limit, unsigned *__restrict__ out, int rows,
               int columns) {
  int column = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
  if (column >= columns || row >= rows) return;
  float cx = fmaf(column, pixel, left), cy = fmaf(row, pixel, top), x = 0.0f, y = 0.0f;
  int steps = 0;
#pragma unroll 8
  for (; steps < limit; steps++) {
    float square = __fmul_rn(y, y);
    if (!(fmaf(x, x, square) <= 4.0f)) break;
    y = fmaf(x + x, y, cy);
    x = fmaf(x, x, cx - square);
  }
  out[row * columns + column] = steps;
}
