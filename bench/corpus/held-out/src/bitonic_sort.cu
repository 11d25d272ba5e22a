// The CUDA C twin of `bitonic_sort.rs`.
extern "C" __global__ void __launch_bounds__(256)
    bitonic_sort(const unsigned *__restrict__ keys, unsigned *__restrict__ sorted, int rows,
                 int len) {
  __shared__ unsigned tile[512];
  int row = blockIdx.x;
  for (int i = threadIdx.x; i < len; i += 256) tile[i] = keys[row * len + i];
  __syncthreads();
  for (int size = 2; size <= len; size *= 2)
    for (int gap = size / 2; gap > 0; gap /= 2) {
      for (int pair = threadIdx.x; pair < len / 2; pair += 256) {
        int low = 2 * pair - (pair & (gap - 1));
        unsigned a = tile[low], b = tile[low + gap];
        if ((a > b) == ((low & size) == 0)) {
          tile[low] = b;
          tile[low + gap] = a;
        }
      }
      __syncthreads();
    }
  for (int i = threadIdx.x; i < len; i += 256) sorted[row * len + i] = tile[i];
}
