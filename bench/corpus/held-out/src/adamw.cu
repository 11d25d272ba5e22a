// The CUDA C twin of `adamw.rs`.
struct AdamSettings {
  float rate, betas[2], corrections[2], decay;
};

extern "C" __global__ void
    adamw(AdamSettings s, const float *__restrict__ gradients, float *__restrict__ weights,
          float *__restrict__ first, float *__restrict__ second, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float g = gradients[i];
  float m = first[i] = s.betas[0] * first[i] + (1.0f - s.betas[0]) * g;
  float v = second[i] = s.betas[1] * second[i] + (1.0f - s.betas[1]) * g * g;
  float step = (m / s.corrections[0]) / (sqrtf(v / s.corrections[1]) + 1e-8f);
  weights[i] -= s.rate * (step + s.decay * weights[i]);
}
