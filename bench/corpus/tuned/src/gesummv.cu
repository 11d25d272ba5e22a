// The CUDA C twin of `gesummv.rs`.
extern "C" __global__ void
    gesummv(double alpha, double beta, const double *__restrict__ a, const double *__restrict__ b,
            const double *__restrict__ x, double *__restrict__ y, int rows, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= rows) return;
  double ax = 0.0, bx = 0.0;
  for (int j = 0; j < n; j++) {
    ax += a[i * n + j] * x[j];
    bx += b[i * n + j] * x[j];
  }
  y[i] = alpha * ax + beta * bx;
}
