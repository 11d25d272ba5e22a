// The CUDA C twin of `hash_records.rs`.
extern "C" __global__ void
    hash_records(int len, unsigned buckets, const uint8_t *__restrict__ keys,
                 unsigned *__restrict__ out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const uint8_t *key = keys + i * len;
  unsigned hash = 0x811c9dc5u;
  for (int k = 0; k < len; k++) hash = (hash ^ key[k]) * 0x01000193u;
  out[i] = hash % buckets;
}
