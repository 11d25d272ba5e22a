// The CUDA C twin of `pathfinder.rs`.
extern "C" __global__ void __launch_bounds__(256)
    pathfinder(int steps, const int *__restrict__ wall, int *__restrict__ costs, int columns) {
  __shared__ int above[256];
  int t = threadIdx.x, x = blockIdx.x * (256 - 2 * steps) + t - steps;
  bool inside = x >= 0 && x < columns;
  int cost = inside ? wall[x] : 0x7fffffff;
  for (int step = 1; step <= steps; step++) {
    above[t] = cost;
    __syncthreads();
    if (inside) {
      int cheapest = min(min(above[max(t - 1, 0)], above[t]), above[min(t + 1, 255)]);
      cost = cheapest + wall[step * columns + x];
    }
    __syncthreads();
  }
  if (inside && t >= steps && t < 256 - steps) costs[x] = cost;
}
