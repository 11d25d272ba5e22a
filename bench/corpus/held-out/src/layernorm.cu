// The CUDA C twin of `layernorm.rs`.
extern "C" __global__ void __launch_bounds__(256)
    layernorm(const float *__restrict__ input, const float *__restrict__ weight,
              const float *__restrict__ bias, float *__restrict__ out, int rows, int width) {
  int row = blockIdx.x * 8 + threadIdx.x / 32, lane = threadIdx.x % 32;
  if (row >= rows) return;
  const float *x = input + row * width;
  float sum = 0.0f, squares = 0.0f;
  for (int c = lane; c < width; c += 32) sum += x[c];
  float mean = warp_reduce(sum, Add()) / width;
  for (int c = lane; c < width; c += 32) squares += (x[c] - mean) * (x[c] - mean);
  float scale = rsqrtf(warp_reduce(squares, Add()) / width + 1e-5f);
  for (int c = lane; c < width; c += 32)
    out[row * width + c] = (x[c] - mean) * scale * weight[c] + bias[c];
}
