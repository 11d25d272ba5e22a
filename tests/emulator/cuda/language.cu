// Calls, virtual functions, the stack, the heap, module variables and wide integers.
#include "case.cuh"
#include <cassert>
#include <cstdio>

struct Shape {
    __device__ virtual u32 area(u32 side) const = 0;
    __device__ virtual ~Shape() {}
};
struct Square : Shape {
    __device__ u32 area(u32 side) const override { return side * side; }
};
struct Strip : Shape {
    u32 width;
    __device__ Strip(u32 width) : width(width) {}
    __device__ u32 area(u32 side) const override { return side * width; }
};

CASE(virtuals, u32, u32) {
    Shape *shape = a & 1 ? static_cast<Shape *>(new Square) : new Strip(c);
    u32 area = shape->area(b);
    delete shape;
    return area;
}

struct Mixed {
    char tag;
    double weight;
    short parts[3];
};

__device__ __noinline__ Mixed flip(Mixed m) {
    return {char(~m.tag), -m.weight, {m.parts[2], m.parts[1], m.parts[0]}};
}
__device__ __noinline__ Mixed keep(Mixed m) { return m; }
__device__ Mixed (*const CHANGES[])(Mixed) = {flip, keep};

CASE(pointers, s32, s64) {
    Mixed m = CHANGES[a & 1]({char(b), double(c), {short(a), short(b), short(c)}});
    return m.tag + s64(m.weight) + 3 * m.parts[0] + 5 * m.parts[2];
}

__device__ __noinline__ u32 fibonacci(u32 n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

CASE(recursion, u32, u32) { return fibonacci(a % 7); }

__constant__ short PRIMES[] = {2, 3, 5, 7, 11, 13, 17, -19};
__device__ const char *WORDS[] = {"warp", "lane", "block"};

CASE(tables, u32, s32) {
    int sorted[8];
    for (int i = 0; i < 8; i++) {
        int value = PRIMES[a >> 3 * i & 7], at = i;
        for (; at > 0 && sorted[at - 1] > value; at--) sorted[at] = sorted[at - 1];
        sorted[at] = value;
    }
    assert(sorted[0] <= sorted[7]);
    switch (c % 7) {
    case 0: return sorted[b & 7];
    case 1: return WORDS[b % 3][a & 3];
    case 2: return __isLocal(sorted) + 2 * __isConstant(PRIMES) + 4 * __isGlobal(WORDS);
    case 3: return sorted[0] * sorted[7];
    case 5: return sorted[3] / sorted[4];
    default: return -1;
    }
}

CASE(wide, u64, u64) {
    unsigned __int128 product = (unsigned __int128)a * b + c;
    return u64(product / (c | 1)) ^ u64((__int128)product >> (c & 127));
}

CASE(stack, u32, u32) {
    u32 len = a % 9 + 1;
    auto *words = static_cast<volatile u32 *>(alloca(4 * len));
    for (u32 i = 0; i < len; i++) words[i] = b * i;
    return words[c % len] + fibonacci(len % 4) + words[0];
}

CASE(printing, s32, s32) {
    if (blockIdx.x + threadIdx.x > 0) return 0;
    return printf("%5d|%-4x|%s|%.3f|%lld|%c|%e|%%\n", -7, 255u, WORDS[1], 2.5f, -1LL << 40, 'x', 1e-3);
}
