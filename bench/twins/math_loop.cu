// The CUDA C twin of `math_kernels::math_loop`: one element for each thread.
template <typename T>
__device__ void math_loop(const T *__restrict__ input, int steps, T *__restrict__ out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  T x = input[i];
  for (int step = 0; step < steps; step++) x = sin(x) + exp(-x) + log(x + T(2));
  out[i] = x;
}

extern "C" __global__ void math_loop_f32(const float *input, int steps, float *out, int n) {
  math_loop(input, steps, out, n);
}

extern "C" __global__ void math_loop_f64(const double *input, int steps, double *out, int n) {
  math_loop(input, steps, out, n);
}
