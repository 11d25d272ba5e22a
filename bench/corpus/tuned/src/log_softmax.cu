// The CUDA C twin of `log_softmax.rs`.
extern "C" __global__ void __launch_bounds__(256)
    log_softmax(const float *__restrict__ logits, float *__restrict__ out, int rows, int width) {
  const float *x = logits + blockIdx.x * width;
  float most = -INFINITY, sum = 0.0f;
  for (int c = threadIdx.x; c < width; c += 256) most = fmaxf(most, x[c]);
  most = block_reduce<256>(most, Max());
  for (int c = threadIdx.x; c < width; c += 256) sum += expf(x[c] - most);
  float shift = most + logf(block_reduce<256>(sum, Add()));
  for (int c = threadIdx.x; c < width; c += 256) out[blockIdx.x * width + c] = x[c] - shift;
}
