// The CUDA C twin of `kmeans.rs`.
extern "C" __global__ void
    kmeans(int features, int clusters, const float *__restrict__ points,
           const float *__restrict__ centres, unsigned *__restrict__ labels, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float best = INFINITY;
  int nearest = 0;
  for (int cluster = 0; cluster < clusters; cluster++) {
    float distance = 0.0f;
    for (int f = 0; f < features; f++) {
      float difference = points[f * n + i] - centres[cluster * features + f];
      distance += difference * difference;
    }
    if (distance < best) {
      best = distance;
      nearest = cluster;
    }
  }
  labels[i] = nearest;
}
