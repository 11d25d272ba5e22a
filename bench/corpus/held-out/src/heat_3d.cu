// The CUDA C twin of `heat_3d.rs`.
extern "C" __global__ void
    heat_3d(double rate, const double *__restrict__ heat, double *__restrict__ next, int planes,
            int rows, int columns) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= columns || y >= rows) return;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (z >= planes) return;
  int plane = rows * columns, i = z * plane + y * columns + x;
  double here = heat[i];
  if (z == 0 || z == planes - 1 || y == 0 || y == rows - 1 || x == 0 || x == columns - 1) {
    next[i] = here;
  } else {
    double around = heat[i - plane] + heat[i + plane] + heat[i - columns] + heat[i + columns] +
                    heat[i - 1] + heat[i + 1];
    next[i] = here + rate * (around - 6.0 * here);
  }
}
