// One of CUB's or Thrust's algorithms as a shared library; a macro such as -DREDUCE chooses it.
// With no scratch memory, `run` only says how much it needs. An array of pairs has all its first parts first.

#define ALGORITHM(call)                                                                                           \
    extern "C" int run(void *scratch, size_t *bytes, const void *in, void *out, int len, cudaStream_t stream) { \
        return call;                                                                                              \
    }

struct Saxpy {
    __device__ float operator()(float x, float y) const { return 2.0f * x + y; }
};
struct Square {
    __device__ float operator()(float x) const { return x * x; }
};
struct IsSmall {
    __device__ bool operator()(float x) const { return x < 0.5f; }
};
struct Greater {
    __device__ bool operator()(unsigned a, unsigned b) const { return a > b; }
};

#define IN_F32 (const float *)in
#define IN_U32 (const unsigned *)in

#if defined(REDUCE)
#include <cub/device/device_reduce.cuh>
ALGORITHM(cub::DeviceReduce::Sum(scratch, *bytes, IN_F32, (float *)out, len, stream))

#elif defined(SCAN)
#include <cub/device/device_scan.cuh>
ALGORITHM(cub::DeviceScan::InclusiveSum(scratch, *bytes, IN_U32, (unsigned *)out, len, stream))

#elif defined(HISTOGRAM)
#include <cub/device/device_histogram.cuh>
ALGORITHM(cub::DeviceHistogram::HistogramEven(scratch, *bytes, (const unsigned char *)in, (unsigned *)out, 257, 0, 256,
                                              len, stream))

#elif defined(THRUST_TRANSFORM)
#include <cub/version.cuh>
#include <thrust/execution_policy.h>
#include <thrust/transform.h>
ALGORITHM(scratch ? (thrust::transform(thrust::cuda::par_nosync.on(stream), IN_F32, IN_F32 + len / 2, IN_F32 + len / 2,
                                       (float *)out, Saxpy()),
                     0)
                  : 0)

#elif defined(TRANSFORM)
#include <cub/device/device_transform.cuh>
ALGORITHM(scratch ? cub::DeviceTransform::Transform(cuda::std::make_tuple(IN_F32, IN_F32 + len / 2), (float *)out,
                                                    len / 2, Saxpy(), stream)
                  : 0)

#elif defined(TRANSFORM_REDUCE)
#include <cub/device/device_reduce.cuh>
ALGORITHM(cub::DeviceReduce::TransformReduce(scratch, *bytes, IN_F32, (float *)out, len, cuda::std::plus<>(), Square(),
                                             0.0f, stream))

#elif defined(SELECT)
#include <cub/device/device_select.cuh>
// The count goes behind the room for the elements.
ALGORITHM(cub::DeviceSelect::If(scratch, *bytes, IN_F32, (float *)out, (int *)out + len, len, IsSmall(), stream))

#elif defined(SORT_KEYS)
#include <cub/device/device_radix_sort.cuh>
ALGORITHM(cub::DeviceRadixSort::SortKeys(scratch, *bytes, IN_U32, (unsigned *)out, len, 0, 32, stream))

#elif defined(SORT_PAIRS)
#include <cub/device/device_radix_sort.cuh>
ALGORITHM(cub::DeviceRadixSort::SortPairs(scratch, *bytes, IN_U32, (unsigned *)out, IN_U32 + len / 2,
                                          (unsigned *)out + len / 2, len / 2, 0, 32, stream))

#elif defined(MERGE_SORT)
#include <cub/device/device_merge_sort.cuh>
ALGORITHM(cub::DeviceMergeSort::StableSortKeysCopy(scratch, *bytes, IN_U32, (unsigned *)out, len, Greater(), stream))
#endif

extern "C" int version() { return CUB_VERSION; }
