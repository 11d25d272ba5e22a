// The CUDA C twin of `lattice_boltzmann.rs`.
extern "C" __global__ void
    lattice_boltzmann(int rows, int columns, float omega, const float *__restrict__ lattice,
                      float *__restrict__ next, int len) {
  constexpr int DX[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, DY[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= columns || y >= rows) return;
  float f[9], density = 0.0f, ux = 0.0f, uy = 0.0f;
#pragma unroll
  for (int q = 0; q < 9; q++) {
    int from_x = (x - DX[q] + columns) % columns, from_y = (y - DY[q] + rows) % rows;
    f[q] = lattice[(q * rows + from_y) * columns + from_x];
    density += f[q];
    ux += DX[q] * f[q];
    uy += DY[q] * f[q];
  }
  ux /= density;
  uy /= density;
#pragma unroll
  for (int q = 0; q < 9; q++) {
    float weight = q == 0 ? 4.0f / 9.0f : q < 5 ? 1.0f / 9.0f : 1.0f / 36.0f;
    float along = DX[q] * ux + DY[q] * uy;
    float balance =
        weight * density * (1.0f + 3.0f * along + 4.5f * along * along - 1.5f * (ux * ux + uy * uy));
    next[(q * rows + y) * columns + x] = f[q] + omega * (balance - f[q]);
  }
}
