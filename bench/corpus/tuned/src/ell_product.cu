// The CUDA C twin of `ell_product.rs`.
extern "C" __global__ void
    ell_product(int slots, const int *__restrict__ columns, const double *__restrict__ values,
                const double *__restrict__ x, double *__restrict__ y, int rows) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  double sum = 0.0;
  for (int at = row; at < slots * rows; at += rows) {
    int column = columns[at];
    if (column >= 0) sum += values[at] * x[column];
  }
  y[row] = sum;
}
