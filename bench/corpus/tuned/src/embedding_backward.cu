// The CUDA C twin of `embedding_backward.rs`.
extern "C" __global__ void
    embedding_backward(int width, const int *__restrict__ tokens,
                       const float *__restrict__ gradients, float *__restrict__ table, int len,
                       int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int position = i / width, c = i % width;
  atomicAdd(&table[tokens[position] * width + c], gradients[i]);
}
