// The CUDA C twin of `bench_kernels::matmul_naive`: c (m x n) = a (m x depth) times b (depth x n).
extern "C" __global__ void __launch_bounds__(256)
    matmul_naive(const float *__restrict__ a, const float *__restrict__ b, float *__restrict__ c,
                 int m, int depth, int n) {
  int col = blockIdx.x * 32 + threadIdx.x, row = blockIdx.y * 8 + threadIdx.y;
  if (row >= m || col >= n) return;
  float sum = 0.0f;
  // Unasked, nvcc unrolls this 16 times.
  for (int k = 0; k < depth; k++) sum += a[row * depth + k] * b[k * n + col];
  c[row * n + col] = sum;
}
