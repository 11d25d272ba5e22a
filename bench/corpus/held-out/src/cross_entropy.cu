// The CUDA C twin of `cross_entropy.rs`.
extern "C" __global__ void __launch_bounds__(256)
    cross_entropy(int classes, const float *__restrict__ logits, const int *__restrict__ targets,
                  float *__restrict__ losses, int rows) {
  int row = blockIdx.x;
  float most = -INFINITY, sum = 0.0f;
  for (int c = threadIdx.x; c < classes; c += 256) most = fmaxf(most, logits[row * classes + c]);
  most = block_reduce<256>(most, Max());
  for (int c = threadIdx.x; c < classes; c += 256) sum += expf(logits[row * classes + c] - most);
  sum = block_reduce<256>(sum, Add());
  if (threadIdx.x == 0) losses[row] = most + logf(sum) - logits[row * classes + targets[row]];
}
