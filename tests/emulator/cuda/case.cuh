// The shape of every kernel here. A thread takes one case: four inputs and four outputs, each in
// eight bytes. Blocks have 256 threads.
#pragma once

using u16 = unsigned short;
using s16 = short;
using u32 = unsigned;
using s32 = int;
using u64 = unsigned long long;
using s64 = long long;
using f32 = float;
using f64 = double;

constexpr int THREADS = 256;

template <class T> __device__ T get(const u64 *slot) { return *reinterpret_cast<const T *>(slot); }

template <class T> __device__ void put(u64 *slot, T value) { *reinterpret_cast<T *>(slot) = value; }

// The kernel's name tells the recorder the types of its inputs and of its output. One that starts
// with `near_` uses approximate instructions.
#define CASE(name, In, Out)                                                                        \
    static __device__ Out name##_##In(In a, In b, In c);                                           \
    extern "C" __global__ void name##__##In##__##Out(const u64 *in, u64 *out) {                    \
        int at = 4 * (blockIdx.x * blockDim.x + threadIdx.x);                                      \
        put(out + at, name##_##In(get<In>(in + at), get<In>(in + at + 1), get<In>(in + at + 2)));  \
    }                                                                                              \
    static __device__ Out name##_##In(In a, In b, In c)
