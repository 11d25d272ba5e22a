// The CUDA C twin of `bench_kernels::transpose`: `input` is rows x columns, of any shape.
constexpr int TILE = 32, STEP = 8;

extern "C" __global__ void __launch_bounds__(TILE *STEP)
    transpose(const float *__restrict__ input, float *__restrict__ out, int rows, int columns) {
  __shared__ float tile[TILE][TILE];
  int top = blockIdx.y * TILE, left = blockIdx.x * TILE, c = threadIdx.x;
#pragma unroll
  for (int i = 0; i < TILE; i += STEP) {
    int r = threadIdx.y + i, row = left + r, column = top + (c ^ r);
    tile[r][c] = row < rows && column < columns ? input[row * columns + column] : 0.0f;
  }
  __syncthreads();
#pragma unroll
  for (int i = 0; i < TILE; i += STEP) {
    int r = threadIdx.y + i;
    if (top + r < columns && left + c < rows) out[(top + r) * rows + left + c] = tile[c][r ^ c];
  }
}
