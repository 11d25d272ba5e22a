// The CUDA C twin of `bench_kernels::black_scholes`: one option for each thread.
__device__ __forceinline__ float normal_cdf(float x) { return 0.5f + 0.5f * erff(x * 0.70710678f); }

extern "C" __global__ void black_scholes(const float *__restrict__ spots,
                                         const float *__restrict__ strikes,
                                         const float *__restrict__ years, float rate,
                                         float volatility, float *__restrict__ calls, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float spot = spots[i], strike = strikes[i], time = years[i];
  float deviation = volatility * sqrtf(time);
  float drift = (rate + 0.5f * volatility * volatility) * time;
  float d = (logf(spot / strike) + drift) / deviation;
  float discounted = strike * expf(-rate * time);
  calls[i] = spot * normal_cdf(d) - discounted * normal_cdf(d - deviation);
}
