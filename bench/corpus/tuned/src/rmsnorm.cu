// The CUDA C twin of `rmsnorm.rs`.
extern "C" __global__ void __launch_bounds__(256)
    rmsnorm(const float *__restrict__ input, const float *__restrict__ residual,
            const float *__restrict__ weight, float *__restrict__ out, int rows, int width) {
  int row = blockIdx.x * 8 + threadIdx.x / 32, lane = threadIdx.x % 32;
  if (row >= rows) return;
  const float *x = input + row * width, *skip = residual + row * width;
  float squares = 0.0f;
  for (int c = lane; c < width; c += 32) {
    float value = x[c] + skip[c];
    squares += value * value;
  }
  float scale = 1.0f / sqrtf(warp_reduce(squares, Add()) / width + 1e-6f);
  for (int c = lane; c < width; c += 32) out[row * width + c] = (x[c] + skip[c]) * scale * weight[c];
}
