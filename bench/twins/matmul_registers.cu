// The CUDA C twin of `bench_kernels::matmul_registers`: c (m x n) = a (m x depth) times
// b (depth x n), for any shapes, with 8 x 4 sums in each thread.
constexpr int ROWS = 8, COLUMNS = 4, HEIGHT = 8 * ROWS, WIDTH = 32 * COLUMNS, DEPTH = 16;
constexpr int BLOCK = 256;

extern "C" __global__ void __launch_bounds__(BLOCK, 3)
    matmul_registers(const float *__restrict__ a, const float *__restrict__ b,
                     float *__restrict__ c, int m, int depth, int n) {
  __shared__ __align__(16) float a_tile[HEIGHT][DEPTH];
  __shared__ __align__(16) float b_tile[DEPTH][WIDTH];
  int top = blockIdx.y * HEIGHT, left = blockIdx.x * WIDTH;
  int y = threadIdx.y * ROWS, x = threadIdx.x * COLUMNS;
  unsigned rank = threadIdx.y * 32 + threadIdx.x;
  float sums[ROWS][COLUMNS] = {};
  for (int start = 0; start < depth; start += DEPTH) {
#pragma unroll
    for (int i = 0; i < HEIGHT; i += BLOCK / DEPTH) {
      int row = i + rank / DEPTH, k = rank % DEPTH;
      bool inside = top + row < m && start + k < depth;
      a_tile[row][k] = inside ? a[(top + row) * depth + start + k] : 0.0f;
    }
#pragma unroll
    for (int i = 0; i < DEPTH; i += BLOCK / WIDTH) {
      int k = i + rank / WIDTH, column = rank % WIDTH;
      bool inside = start + k < depth && left + column < n;
      b_tile[k][column] = inside ? b[(start + k) * n + left + column] : 0.0f;
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < DEPTH; k++) {
#pragma unroll
      for (int i = 0; i < ROWS; i++) {
#pragma unroll
        for (int j = 0; j < COLUMNS; j++) sums[i][j] += a_tile[y + i][k] * b_tile[k][x + j];
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < ROWS; i++) {
#pragma unroll
    for (int j = 0; j < COLUMNS; j++) {
      int row = top + y + i, column = left + x + j;
      if (row < m && column < n) c[row * n + column] = sums[i][j];
    }
  }
}
