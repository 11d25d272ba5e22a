// The CUDA C twin of `kd_neighbours.rs`.
struct KdNode {
  float point[3];
  int axis, below, above;
};

extern "C" __global__ void
    kd_neighbours(float radius, const KdNode *__restrict__ nodes, const float *__restrict__ queries,
                  unsigned *__restrict__ counts, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float query[3] = {queries[3 * i], queries[3 * i + 1], queries[3 * i + 2]};
  int stack[64], len = 1, found = 0;
  stack[0] = 0;
  while (len > 0) {
    const KdNode &node = nodes[stack[--len]];
    float distance = 0.0f;
    for (int a = 0; a < 3; a++) distance += (query[a] - node.point[a]) * (query[a] - node.point[a]);
    if (distance <= radius * radius) found++;
    float side = query[node.axis] - node.point[node.axis];
    if (node.below >= 0 && side <= radius) stack[len++] = node.below;
    if (node.above >= 0 && side >= -radius) stack[len++] = node.above;
  }
  counts[i] = found;
}
