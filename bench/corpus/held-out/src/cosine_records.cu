// The CUDA C twin of `cosine_records.rs`.
extern "C" __global__ void
    cosine_records(int len, const float *__restrict__ records, const float *__restrict__ query,
                   float *__restrict__ out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float *record = records + i * len;
  float dot = 0.0f, aa = 0.0f, bb = 0.0f;
  for (int k = 0; k < len; k++) {
    float a = record[k], b = query[k];
    dot += a * b;
    aa += a * a;
    bb += b * b;
  }
  out[i] = dot / sqrtf(aa * bb);
}
