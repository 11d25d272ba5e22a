// Cooperative groups, and the C++ library's atomics, barriers and asynchronous copies.
#include "case.cuh"
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda/annotated_ptr>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>

namespace cg = cooperative_groups;

__device__ __align__(16) u32 TABLE[THREADS * 4] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3};

CASE(tiles, u32, u32) {
    auto tile = cg::tiled_partition<8>(cg::this_thread_block());
    return cg::reduce(tile, a, cg::plus<u32>()) ^ cg::inclusive_scan(tile, b) ^ tile.ballot(c & 1);
}

CASE(wide_tiles, u32, u32) {
    __shared__ cg::block_tile_memory<THREADS> memory;
    auto tile = cg::tiled_partition<64>(cg::this_thread_block(memory));
    return cg::reduce(tile, a, cg::greater<u32>()) + tile.shfl(b, 40);
}

CASE(partitions, u32, u32) {
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    auto group = cg::labeled_partition(warp, a % 3);
    return cg::reduce(group, b, cg::bit_xor<u32>()) + group.shfl(c, 0) + group.thread_rank();
}

CASE(atomics, s32, s32) {
    __shared__ s32 words[2];
    __shared__ unsigned char bytes[4];
    if (threadIdx.x < 4) words[threadIdx.x & 1] = 0, bytes[threadIdx.x] = 0;
    __syncthreads();
    cuda::atomic_ref<s32, cuda::thread_scope_block>(words[0]).fetch_max(a);
    cuda::atomic_ref<s32>(words[1]).fetch_add(b, cuda::memory_order_release);
    cuda::atomic_ref<unsigned char>(bytes[threadIdx.x & 3]).fetch_xor(c);
    return __syncthreads_count(a > b) + (words[0] ^ words[1]) + bytes[c & 3];
}

CASE(barrier, u32, u32) {
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    __shared__ __align__(16) u32 words[THREADS], copied[16], bulk[16];
    if (threadIdx.x == 0) init(&barrier, THREADS);
    __syncthreads();
    cuda::memcpy_async(cg::this_thread_block(), copied, TABLE, sizeof copied, barrier);
    cuda::memcpy_async(cg::this_thread_block(), bulk, TABLE, cuda::aligned_size_t<16>(64), barrier);
    for (int round = 0; round < 3; round++) {
        words[threadIdx.x] = a;
        barrier.arrive_and_wait();
        a += words[(b + round) % THREADS];
        barrier.wait(barrier.arrive());
    }
    return a + copied[c & 15] + 10 * bulk[b & 15];
}

CASE(copies, u32, u32) {
    __shared__ __align__(16) u32 all[16], own[THREADS * 4];
    auto block = cg::this_thread_block();
    cg::memcpy_async(block, all, TABLE, sizeof all);
    auto pipeline = cuda::make_pipeline();
    pipeline.producer_acquire();
    auto size = cuda::aligned_size_t<16>(16);
    cuda::memcpy_async(own + 4 * threadIdx.x, TABLE + 4 * (a & 3), size, pipeline);
    pipeline.producer_commit();
    pipeline.consumer_wait();
    cg::wait(block);
    return 10 * all[b & 15] + own[4 * threadIdx.x + (c & 3)];
}

CASE(hints, u32, u32) {
    cuda::annotated_ptr<const u32, cuda::access_property::streaming> table(TABLE);
    cuda::apply_access_property(TABLE, 64, cuda::access_property::persisting{});
    __nanosleep(1);
    __prof_trigger(0);
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
    cg::this_cluster().sync();
    __shared__ u32 word;
    if (threadIdx.x == 0) word = 40;
    __syncthreads();
    a += *cg::this_cluster().map_shared_rank(&word, 0) + cg::this_cluster().block_rank();
#endif
    return a + table[a & 15] + 10 * __ldcs(TABLE + (b & 15)) + 100 * __ldg(TABLE + (c & 15));
}
