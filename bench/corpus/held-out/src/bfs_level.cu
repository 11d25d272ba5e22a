// The CUDA C twin of `bfs_level.rs`.
extern "C" __global__ void
    bfs_level(unsigned level, const int *__restrict__ offsets, const int *__restrict__ edges,
              const unsigned *__restrict__ levels, unsigned *__restrict__ next, int n) {
  int vertex = blockIdx.x * blockDim.x + threadIdx.x;
  if (vertex >= n) return;
  unsigned result = levels[vertex];
  if (result == ~0u)
    for (int edge = offsets[vertex], end = offsets[vertex + 1]; edge < end; edge++)
      if (levels[edges[edge]] == level) {
        result = level + 1;
        break;
      }
  next[vertex] = result;
}
