// The CUDA C twin of `needleman_wunsch.rs`.
extern "C" __global__ void __launch_bounds__(64)
    needleman_wunsch(int len, int gap, const uint8_t *__restrict__ first,
                     const uint8_t *__restrict__ second, int *__restrict__ scores, int pairs) {
  __shared__ int table[64 * 64];
  int pair = blockIdx.x, width = len + 1, rank = threadIdx.x;
  for (int k = rank; k < width; k += 64) table[k] = table[k * width] = -gap * k;
  __syncthreads();
  for (int diagonal = 2; diagonal <= 2 * len; diagonal++) {
    for (int i = max(diagonal - len, 1) + rank; i <= len && i < diagonal; i += 64) {
      int j = diagonal - i;
      bool same = first[pair * len + i - 1] == second[pair * len + j - 1];
      int aligned = table[(i - 1) * width + j - 1] + (same ? 2 : -1);
      int skipped = max(table[(i - 1) * width + j], table[i * width + j - 1]);
      table[i * width + j] = max(aligned, skipped - gap);
    }
    __syncthreads();
  }
  if (rank == 0) scores[pair] = table[len * width + len];
}
