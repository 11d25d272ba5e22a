// The CUDA C twin of `motif_count.rs`.
extern "C" __global__ void
    motif_count(int len, int errors, const uint8_t *__restrict__ reads,
                const uint8_t *__restrict__ motif, unsigned *__restrict__ counts, int n,
                int motif_len) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const uint8_t *read = reads + i * len;
  int count = 0;
  for (int at = 0; at + motif_len <= len; at++) {
    int mismatches = 0;
    for (int k = 0; k < motif_len; k++) mismatches += read[at + k] != motif[k];
    count += mismatches <= errors;
  }
  counts[i] = count;
}
