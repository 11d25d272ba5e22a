// The CUDA C twin of `asian_option.rs`.
__device__ inline float xorshift_uniform(unsigned &state) {
  state ^= state << 13;
  state ^= state >> 17;
  state ^= state << 5;
  return ((state >> 8) + 1) / 16777216.0f;
}

extern "C" __global__ void
    asian_option(int steps, float drift, float volatility, float strike,
                 const unsigned *__restrict__ seeds, float *__restrict__ payoffs, int n) {
  int path = blockIdx.x * blockDim.x + threadIdx.x;
  if (path >= n) return;
  unsigned state = seeds[path];
  float price = 1.0f, total = 0.0f;
  for (int step = 1; step <= steps; step++) {
    float radius = sqrtf(-2.0f * logf(xorshift_uniform(state)));
    float normal = radius * cosf(6.2831855f * xorshift_uniform(state));
    price *= expf(drift + volatility * normal);
    total += price;
  }
  payoffs[path] = fmaxf(total / steps - strike, 0.0f);
}
