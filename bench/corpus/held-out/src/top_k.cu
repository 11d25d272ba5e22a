// The CUDA C twin of `top_k.rs`.
extern "C" __global__ void
    top_k(int k, const float *__restrict__ table, float *__restrict__ out, int columns, int rows) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column >= columns) return;
  float best[16];
  for (int at = 0; at < 16; at++) best[at] = -INFINITY;
  for (int row = 0; row < rows; row++) {
    float value = table[row * columns + column];
    if (value > best[k - 1]) {
      int at = k - 1;
      for (; at > 0 && best[at - 1] < value; at--) best[at] = best[at - 1];
      best[at] = value;
    }
  }
  out[column] = best[k - 1];
}
