// The CUDA C twin of `ray_spheres.rs`.
extern "C" __global__ void
    ray_spheres(const float4 *__restrict__ spheres, float *__restrict__ depths, int rows,
                int columns, int count) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= columns || y >= rows) return;
  float nearest = INFINITY;
  for (int s = 0; s < count; s++) {
    float4 sphere = spheres[s];
    float dx = x - sphere.x, dy = y - sphere.y, inside = sphere.w * sphere.w - dx * dx - dy * dy;
    if (inside > 0.0f) nearest = fminf(nearest, sphere.z - sqrtf(inside));
  }
  depths[y * columns + x] = nearest == INFINITY ? -1.0f : nearest;
}
