// The math library and the intrinsics, in every precision.
#include "case.cuh"
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

using f16 = __half;
using bf16 = __nv_bfloat16;
using f16x2 = __half2;
using bf16x2 = __nv_bfloat162;

#define ONE(f, In, Out, ...) CASE(f##_of, In, Out) { return f(__VA_ARGS__); }
#define NEAR_ONE(f, T, ...) CASE(near_##f, T, T) { return f(__VA_ARGS__); }
#define EXACT(name, ...) ONE(name##f, f32, f32, __VA_ARGS__) ONE(name, f64, f64, __VA_ARGS__)
#define NEAR(name, ...) NEAR_ONE(name##f, f32, __VA_ARGS__) NEAR_ONE(name, f64, __VA_ARGS__)
#define HALVES(f, ...) ONE(f, f16, f16, __VA_ARGS__) ONE(f, bf16, bf16, __VA_ARGS__)
#define PAIRS(f, ...) ONE(f, f16x2, f16x2, __VA_ARGS__) ONE(f, bf16x2, bf16x2, __VA_ARGS__)
#define NEAR_HALVES(f, ...) NEAR_ONE(f, f16, __VA_ARGS__) NEAR_ONE(f, bf16, __VA_ARGS__)
#define BITS(f, ...) ONE(f, u32, u32, __VA_ARGS__)

EXACT(round, a) EXACT(sqrt, a)
HALVES(__hadd, a, b) PAIRS(__hfma2, a, b, c)
BITS(__vaddss2, a, b) BITS(__vsadu4, a, b) BITS(__viaddmax_s16x2_relu, a, b, c)
CASE(fp8, f32, f32) { return float(__nv_fp8_e4m3(a)) + float(__nv_fp8_e5m2(b)); }

#ifdef EVERYTHING
NEAR(sin, a) NEAR(exp, a) NEAR(log, a) EXACT(fmod, a, b) NEAR_HALVES(hexp, a)
NEAR(cos, a) NEAR(tan, a) NEAR(asin, a) NEAR(acos, a) NEAR(atan, a) NEAR(atan2, a, b)
NEAR(sinh, a) NEAR(cosh, a) NEAR(tanh, a) NEAR(asinh, a) NEAR(acosh, a) NEAR(atanh, a)
NEAR(exp2, a) NEAR(exp10, a) NEAR(expm1, a) NEAR(log2, a) NEAR(log10, a) NEAR(log1p, a)
NEAR(pow, a, b) NEAR(cbrt, a) NEAR(rcbrt, a) NEAR(rsqrt, a) NEAR(hypot, a, b) NEAR(rhypot, a, b)
NEAR(norm3d, a, b, c) NEAR(sinpi, a) NEAR(cospi, a) NEAR(erf, a) NEAR(erfc, a) NEAR(erfinv, a)
NEAR(erfcinv, a) NEAR(erfcx, a) NEAR(normcdf, a) NEAR(normcdfinv, a) NEAR(tgamma, a)
NEAR(lgamma, a) NEAR(j0, a) NEAR(y1, a) NEAR(cyl_bessel_i0, a)
EXACT(rint, a) EXACT(trunc, a) EXACT(ceil, a) EXACT(logb, a) EXACT(fdim, a, b)
EXACT(fmax, a, b) EXACT(remainder, a, b) EXACT(nextafter, a, b) EXACT(copysign, a, b)
EXACT(ldexp, a, int(b)) EXACT(fma, a, b, c)
ONE(llroundf, f32, s64, a) ONE(llrint, f64, s64, a) ONE(ilogb, f64, s32, a)
ONE(__fmaf_rd, f32, f32, a, b, c) ONE(__frsqrt_rn, f32, f32, a) ONE(__saturatef, f32, f32, a)
ONE(__dsqrt_ru, f64, f64, a) ONE(__ddiv_rz, f64, f64, a, b) ONE(__double2hiint, f64, s32, a)
NEAR_ONE(__expf, f32, a) NEAR_ONE(__fdividef, f32, a, b)
HALVES(__hmul_sat, a, b) HALVES(__hfma_sat, a, b, c) HALVES(__hmax_nan, a, b) HALVES(__hneg, a)
HALVES(__habs, a) HALVES(hrint, a) HALVES(hfloor, a) HALVES(__hsub, a, b) HALVES(__hmin, a, b)
PAIRS(__hgeu2, a, b) PAIRS(__hisnan2, a) PAIRS(__hcmadd, a, b, c) PAIRS(__lowhigh2highlow, a)
NEAR_HALVES(hlog, a) NEAR_HALVES(hsin, a) NEAR_HALVES(hsqrt, a) NEAR_HALVES(hrcp, a)
NEAR_HALVES(hexp2, a) NEAR_HALVES(htanh, a) NEAR_HALVES(__hdiv, a, b)
ONE(__double2half, f64, f16, a) ONE(__double2bfloat16, f64, bf16, a) ONE(__ll2half_rd, s64, f16, a)
ONE(__int2bfloat16_ru, s32, bf16, a) ONE(__half2ull_rz, f16, u64, a)
ONE(__bfloat162short_rn, bf16, s16, a) ONE(__hlt2_mask, f16x2, u32, a, b)
ONE(__floats2half2_rn, f32, f16x2, a, b) ONE(__float2bfloat16_rd, f32, bf16, a)
ONE(__mul64hi, s64, s64, a, b) ONE(__ffsll, s64, s32, a) ONE(__brevll, u64, u64, a)
BITS(__byte_perm, a, b, c) BITS(__funnelshift_lc, a, b, c) BITS(__urhadd, a, b) BITS(__hadd, s32(a), s32(b))
BITS(__umul24, a, b) BITS(__usad, a, b, c) BITS(__dp4a, a, b, c) BITS(__fns, a, b & 31, s32(c) % 9)
BITS(__vimax3_u16x2, a, b, c) BITS(__vimin_s32_relu, a, b)
#define SIMD(name, ...) BITS(name##2, __VA_ARGS__) BITS(name##4, __VA_ARGS__)
SIMD(__vabs, a) SIMD(__vabsss, a) SIMD(__vneg, a) SIMD(__vnegss, a) SIMD(__vabsdiffs, a, b)
SIMD(__vabsdiffu, a, b) SIMD(__vadd, a, b) SIMD(__vaddus, a, b) SIMD(__vavgs, a, b)
SIMD(__vavgu, a, b) SIMD(__vhaddu, a, b) SIMD(__vcmpeq, a, b) SIMD(__vcmpges, a, b)
SIMD(__vcmpltu, a, b) SIMD(__vmaxs, a, b) SIMD(__vminu, a, b) SIMD(__vsads, a, b)
SIMD(__vsetne, a, b) SIMD(__vsetles, a, b) SIMD(__vsub, a, b) SIMD(__vsubss, a, b)
SIMD(__vsubus, a, b) BITS(__vaddss4, a, b) BITS(__vsadu2, a, b)
#endif
