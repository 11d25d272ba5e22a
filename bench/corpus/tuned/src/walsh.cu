// The CUDA C twin of `walsh.rs`.
extern "C" __global__ void __launch_bounds__(256)
    walsh(int stages, const float *__restrict__ signal, float *__restrict__ out, int n) {
  __shared__ float run[256];
  int t = threadIdx.x, i = blockIdx.x * 256 + t;
  float value = i < n ? signal[i] : 0.0f;
  for (int stage = stages - 1; stage >= 0; stage--) {
    run[t] = value;
    __syncthreads();
    float other = run[t ^ (1 << stage)];
    value = (t & (1 << stage)) == 0 ? value + other : other - value;
    __syncthreads();
  }
  if (i < n) out[i] = value;
}
