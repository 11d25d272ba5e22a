// The CUDA C twin of `syrk.rs`.
extern "C" __global__ void
    syrk(float alpha, float beta, const float *__restrict__ a, float *__restrict__ c, int rows,
         int columns, int depth) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= columns || y >= rows) return;
  if (x > y) return;
  float dot = 0.0f;
  for (int k = 0; k < depth; k++) dot += a[y * depth + k] * a[x * depth + k];
  c[y * columns + x] = alpha * dot + beta * c[y * columns + x];
}
