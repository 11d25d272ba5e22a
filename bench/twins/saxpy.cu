// The CUDA C twin of `bench_kernels::saxpy`: four elements for each thread, for any length.
extern "C" __global__ void saxpy(float a, const float *__restrict__ x, float *__restrict__ y,
                                 int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n / 4) {
    float4 u = reinterpret_cast<const float4 *>(x)[i], v = reinterpret_cast<float4 *>(y)[i];
    reinterpret_cast<float4 *>(y)[i] =
        make_float4(a * u.x + v.x, a * u.y + v.y, a * u.z + v.z, a * u.w + v.w);
  } else {
#pragma unroll 1
    for (int k = 4 * i; k < n; k++) y[k] = a * x[k] + y[k];
  }
}
