// CUB's and Thrust's device code.
#include "case.cuh"
#include <cub/block/block_histogram.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

#define SHARED(Algorithm) __shared__ typename Algorithm::TempStorage storage

CASE(scan, s64, s64) {
    using Scan = cub::BlockScan<s64, THREADS>;
    SHARED(Scan);
    Scan(storage).ExclusiveSum(a, a);
    return a;
}

CASE(reduce, u32, u32) {
    using Reduce = cub::BlockReduce<u32, THREADS>;
    SHARED(Reduce);
    u32 sum = Reduce(storage).Sum(a, 201);
    return threadIdx.x == 0 ? sum : 0;
}

#ifdef EVERYTHING
#include <thrust/binary_search.h>
#include <thrust/complex.h>
#include <thrust/execution_policy.h>
#include <thrust/random.h>
#include <thrust/sort.h>

CASE(radix_sort, f32, u32) {
    using Sort = cub::BlockRadixSort<f32, THREADS, 2>;
    SHARED(Sort);
    f32 keys[] = {a, b};
    Sort(storage).Sort(keys);
    return __float_as_uint(keys[0]) + 3 * __float_as_uint(keys[1]);
}

CASE(merge_sort, s32, s32) {
    using Sort = cub::BlockMergeSort<s32, THREADS, 2>;
    SHARED(Sort);
    s32 keys[] = {a, b};
    Sort(storage).Sort(keys, [](s32 x, s32 y) { return x < y; });
    return keys[0] ^ keys[1] >> 1;
}

CASE(histogram, u32, u32) {
    using Histogram = cub::BlockHistogram<unsigned char, THREADS, 2, 256>;
    SHARED(Histogram);
    __shared__ u32 bins[256];
    unsigned char items[] = {(unsigned char)a, (unsigned char)b};
    Histogram(storage).Histogram(items, bins);
    __syncthreads();
    return bins[threadIdx.x];
}

CASE(sequential, u32, u32) {
    thrust::minstd_rand random(a);
    u32 values[6];
    for (u32 &value : values) value = random();
    thrust::sort(thrust::seq, values, values + 6, [](u32 x, u32 y) { return x < y; });
    return values[c % 6] + (thrust::lower_bound(thrust::seq, values, values + 6, b) - values);
}

CASE(near_complex, f64, f64) { return thrust::abs(thrust::complex<f64>(a, b)); }
#endif
