// The CUDA C twin of `split_heads.rs`.
extern "C" __global__ void
    split_heads(int tokens, int heads, int depth, const float *__restrict__ input,
                float *__restrict__ out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int d = i % depth, token = i / depth % tokens;
  int head = i / (depth * tokens) % heads, batch = i / (depth * tokens * heads);
  out[i] = input[((batch * tokens + token) * heads + head) * depth + d];
}
