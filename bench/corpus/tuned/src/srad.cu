// The CUDA C twin of `srad.rs`.
extern "C" __global__ void
    srad(float q0, const float *__restrict__ image, float *__restrict__ out, int rows,
         int columns) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= columns || y >= rows) return;
  float here = image[y * columns + x];
  float n = image[max(y - 1, 0) * columns + x] - here;
  float s = image[min(y + 1, rows - 1) * columns + x] - here;
  float w = image[y * columns + max(x - 1, 0)] - here;
  float e = image[y * columns + min(x + 1, columns - 1)] - here;
  float gradient = (n * n + s * s + w * w + e * e) / (here * here);
  float laplacian = (n + s + w + e) / here, scale = 1.0f + 0.25f * laplacian;
  float q = (0.5f * gradient - 0.0625f * laplacian * laplacian) / (scale * scale);
  out[y * columns + x] = fminf(fmaxf(1.0f / (1.0f + (q - q0) / (q0 * (1.0f + q0))), 0.0f), 1.0f);
}
