// The CUDA C twin of `covariance.rs`.
extern "C" __global__ void
    covariance(int samples, const float *__restrict__ data, const float *__restrict__ means,
               float *__restrict__ out, int rows, int columns) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= columns || y >= rows) return;
  float sum = 0.0f;
  for (int k = 0; k < samples; k++)
    sum += (data[k * columns + y] - means[y]) * (data[k * columns + x] - means[x]);
  out[y * columns + x] = sum / (samples - 1);
}
