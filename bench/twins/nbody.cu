// The CUDA C twin of `bench_kernels::nbody`: one body (x, y, z, mass) for each thread.
constexpr int BLOCK = 256;
constexpr float SOFTENING = 0.01f;

extern "C" __global__ void __launch_bounds__(BLOCK)
    nbody(const float4 *__restrict__ bodies, float4 *__restrict__ accelerations, int n) {
  __shared__ float4 tile[BLOCK];
  auto body = [&](int i) { return i < n ? bodies[i] : make_float4(0, 0, 0, 0); };
  int i = blockIdx.x * BLOCK + threadIdx.x;
  float4 own = body(i);
  float ax = 0.0f, ay = 0.0f, az = 0.0f;
  for (int start = 0; start < n; start += BLOCK) {
    tile[threadIdx.x] = body(start + threadIdx.x);
    __syncthreads();
#pragma unroll 32
    for (int k = 0; k < BLOCK; k++) {
      float4 other = tile[k];
      float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
      float inverse = rsqrtf(SOFTENING + dx * dx + dy * dy + dz * dz);
      float pull = other.w * inverse * inverse * inverse;
      ax += dx * pull, ay += dy * pull, az += dz * pull;
    }
    __syncthreads();
  }
  if (i < n) accelerations[i] = make_float4(ax, ay, az, 0.0f);
}
