// The CUDA C twin of `bvh_overlaps.rs`.
struct BvhNode {
  float low[2], high[2];
  int children[2];
};

extern "C" __global__ void
    bvh_overlaps(float reach, const BvhNode *__restrict__ nodes, const float2 *__restrict__ queries,
                 unsigned *__restrict__ counts, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float2 query = queries[i];
  int stack[32], top = 1, found = 0;
  stack[0] = 0;
  while (top > 0) {
    const BvhNode &node = nodes[stack[--top]];
    if (!(node.low[0] <= query.x + reach && query.x - reach <= node.high[0] &&
          node.low[1] <= query.y + reach && query.y - reach <= node.high[1]))
      continue;
    if (node.children[0] == 0) {
      found++;
    } else {
      stack[top++] = node.children[0];
      stack[top++] = node.children[1];
    }
  }
  counts[i] = found;
}
