// The CUDA C twin of `rmsprop.rs`.
extern "C" __global__ void
    rmsprop(float rate, float decay, float momentum, const float *__restrict__ gradients,
            float *__restrict__ weights, float *__restrict__ squares,
            float *__restrict__ velocities, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float g = fminf(fmaxf(gradients[i], -0.5f), 0.5f);
  float square = squares[i] = decay * squares[i] + (1.0f - decay) * g * g;
  float velocity = velocities[i] = momentum * velocities[i] + g / (sqrtf(square) + 1e-8f);
  weights[i] -= rate * velocity;
}
