// The CUDA C twin of `fir_filter.rs`.
extern "C" __global__ void
    fir_filter(const float *__restrict__ signal, const float *__restrict__ taps,
               float *__restrict__ out, int n, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sum = 0.0f;
  for (int k = 0; k < count; k++) sum += signal[i + k] * taps[count - 1 - k];
  out[i] = sum;
}
