// The CUDA C twin of `convolve.rs`.
extern "C" __global__ void
    convolve(int radius, const float *__restrict__ image, const float *__restrict__ weights,
             float *__restrict__ out, int rows, int columns) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= columns || y >= rows) return;
  int side = 2 * radius + 1;
  float sum = 0.0f;
  for (int dy = -radius; dy <= radius; dy++)
    for (int dx = -radius; dx <= radius; dx++) {
      int row = min(max(y + dy, 0), rows - 1), column = min(max(x + dx, 0), columns - 1);
      sum += image[row * columns + column] * weights[(dy + radius) * side + dx + radius];
    }
  out[y * columns + x] = sum;
}
