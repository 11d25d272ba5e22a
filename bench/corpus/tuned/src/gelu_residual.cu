// The CUDA C twin of `gelu_residual.rs`.
extern "C" __global__ void
    gelu_residual(const float *__restrict__ input, const float *__restrict__ residual,
                  float *__restrict__ out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float x = input[i];
  out[i] = residual[i] + 0.5f * x * (1.0f + tanhf(0.7978846f * (x + 0.044715f * x * x * x)));
}
