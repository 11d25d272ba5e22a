// The CUDA C twin of `random_walk.rs`.
extern "C" __global__ void
    random_walk(int walks, int radius, const unsigned *__restrict__ seeds,
                float *__restrict__ means, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  uint64_t state = seeds[i];
  int steps = 0;
  for (int walk = 0; walk < walks; walk++) {
    int x = 0, y = 0;
    while (x * x + y * y < radius * radius) {
      state = state * 6364136223846793005ull + 1;
      switch ((unsigned)(state >> 32) >> 30) {
        case 0: x++; break;
        case 1: x--; break;
        case 2: y++; break;
        default: y--;
      }
      steps++;
    }
  }
  means[i] = (float)steps / walks;
}
