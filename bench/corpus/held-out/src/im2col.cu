// The CUDA C twin of `im2col.rs`.
extern "C" __global__ void
    im2col(int height, int width, int side, const float *__restrict__ image,
           float *__restrict__ out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int x = i % width, rest = i / width;
  int y = rest % height;
  rest /= height;
  int dx = rest % side;
  rest /= side;
  int dy = rest % side, channel = rest / side;
  y += dy - side / 2;
  x += dx - side / 2;
  bool inside = y >= 0 && y < height && x >= 0 && x < width;
  out[i] = inside ? image[(channel * height + y) * width + x] : 0.0f;
}
