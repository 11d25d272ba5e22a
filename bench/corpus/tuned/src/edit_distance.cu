// The CUDA C twin of `edit_distance.rs`.
extern "C" __global__ void
    edit_distance(int len, const uint8_t *__restrict__ dictionary,
                  const uint8_t *__restrict__ query, unsigned *__restrict__ out, int n,
                  int query_len) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned row[32];
  for (int j = 0; j <= query_len; j++) row[j] = j;
  for (int k = 0; k < len; k++) {
    uint8_t letter = dictionary[i * len + k];
    unsigned corner = row[0]++;
    for (int j = 0; j < query_len; j++) {
      unsigned replaced = corner + (letter != query[j]);
      corner = row[j + 1];
      row[j + 1] = min(min(replaced, row[j] + 1), corner + 1);
    }
  }
  out[i] = row[query_len];
}
