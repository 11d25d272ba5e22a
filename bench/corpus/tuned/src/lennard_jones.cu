// The CUDA C twin of `lennard_jones.rs`.
extern "C" __global__ void
    lennard_jones(int count, float cutoff, const float4 *__restrict__ atoms,
                  const int *__restrict__ neighbours, float *__restrict__ energies, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float4 own = atoms[i];
  float total = 0.0f;
  for (int k = 0; k < count; k++) {
    float4 other = atoms[neighbours[k * n + i]];
    float dx = own.x - other.x, dy = own.y - other.y, dz = own.z - other.z;
    float r2 = dx * dx + dy * dy + dz * dz;
    if (r2 > 0.0f && r2 < cutoff * cutoff) {
      float inverse = 1.0f / r2, r6 = inverse * inverse * inverse;
      total += 2.0f * (own.w + other.w) * r6 * (r6 - 1.0f);
    }
  }
  energies[i] = total;
}
