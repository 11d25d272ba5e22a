// The CUDA C twin of `swiglu.rs`.
extern "C" __global__ void
    swiglu(const float *__restrict__ gates, const float *__restrict__ values,
           float *__restrict__ out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float x = gates[i];
  out[i] = x / (1.0f + expf(-x)) * values[i];
}
