// The CUDA C twin of `dilate.rs`.
extern "C" __global__ void
    dilate(int radius, const uint8_t *__restrict__ image, uint8_t *__restrict__ out, int rows,
           int columns) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= columns || y >= rows) return;
  int brightest = 0;
  for (int dy = -radius; dy <= radius; dy++) {
    int row = min(max(y + dy, 0), rows - 1);
    for (int dx = -radius; dx <= radius; dx++)
      if (dx * dx + dy * dy <= radius * radius) {
        int column = min(max(x + dx, 0), columns - 1);
        brightest = max(brightest, (int)image[row * columns + column]);
      }
  }
  out[y * columns + x] = brightest;
}
