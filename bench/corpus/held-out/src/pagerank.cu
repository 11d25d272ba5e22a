// The CUDA C twin of `pagerank.rs`.
extern "C" __global__ void
    pagerank(float damping, const int *__restrict__ offsets, const int *__restrict__ sources,
             const int *__restrict__ degrees, const float *__restrict__ ranks,
             float *__restrict__ next, int n) {
  int page = blockIdx.x * blockDim.x + threadIdx.x;
  if (page >= n) return;
  float pulled = 0.0f;
  for (int link = offsets[page], end = offsets[page + 1]; link < end; link++) {
    int from = sources[link];
    pulled += ranks[from] / degrees[from];
  }
  next[page] = 1.0f - damping + damping * pulled;
}
