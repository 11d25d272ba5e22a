// The CUDA C twin of `hotspot.rs`.
struct Chip {
  float step, gx, gy, gz, ambient;
};

extern "C" __global__ void
    hotspot(Chip chip, const float *__restrict__ heat, const float *__restrict__ power,
            float *__restrict__ next, int rows, int columns) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= columns || y >= rows) return;
  float here = heat[y * columns + x];
  float north = heat[max(y - 1, 0) * columns + x], south = heat[min(y + 1, rows - 1) * columns + x];
  float west = heat[y * columns + max(x - 1, 0)], east = heat[y * columns + min(x + 1, columns - 1)];
  float flow = (north + south - 2.0f * here) * chip.gy + (east + west - 2.0f * here) * chip.gx +
               (chip.ambient - here) * chip.gz;
  next[y * columns + x] = here + chip.step * (power[y * columns + x] + flow);
}
