// The CUDA C twin of `bench_kernels::spmv`: compressed sparse rows, with a warp for each row.
extern "C" __global__ void __launch_bounds__(256)
    spmv(const int *__restrict__ offsets, const int *__restrict__ columns,
         const float *__restrict__ values, const float *__restrict__ x, float *__restrict__ y,
         int rows) {
  int row = blockIdx.x * 8 + threadIdx.x / 32, lane = threadIdx.x % 32;
  if (row >= rows) return;
  int end = offsets[row + 1];
  float sum = 0.0f;
  // Rows are short, and unrolling costs more than it gains.
#pragma unroll 1
  for (int i = offsets[row] + lane; i < end; i += 32) sum += values[i] * x[columns[i]];
#pragma unroll
  for (int by = 16; by > 0; by /= 2) sum += __shfl_down_sync(~0u, sum, by);
  if (lane == 0) y[row] = sum;
}
