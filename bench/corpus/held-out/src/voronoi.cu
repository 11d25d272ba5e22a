// The CUDA C twin of `voronoi.rs`.
extern "C" __global__ void
    voronoi(const float2 *__restrict__ sites, unsigned *__restrict__ owners, int rows, int columns,
            int count) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= columns || y >= rows) return;
  float best = 3.402823466e38f;
  int nearest = 0;
  for (int index = 0; index < count; index++) {
    float dx = sites[index].x - x, dy = sites[index].y - y;
    float distance = dx * dx + dy * dy;
    if (distance < best) {
      best = distance;
      nearest = index;
    }
  }
  owners[y * columns + x] = nearest;
}
