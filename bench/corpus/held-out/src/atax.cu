// The CUDA C twin of `atax.rs`.
extern "C" __global__ void
    atax(const float *__restrict__ a, const float *__restrict__ x, float *__restrict__ y,
         int columns, int rows) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column >= columns) return;
  float sum = 0.0f;
  for (int row = 0; row < rows; row++) sum += a[row * columns + column] * x[row];
  y[column] = sum;
}
