// Each block builds two maps from zeros, loads a tile by the first, and stores it by the second.
#include "../hopper.cuh"

#define REPLACE(field, operands) \
    asm volatile("tensormap.replace.tile." field ".shared::cta.b1024.b32 [%0], " operands ";" ::"r"(shared(draft)) : "memory")

// An array of 12 rows of 32 words, whose tile is 8 rows of 8. Odd blocks swizzle what they load.
__device__ void describe(uint32_t *draft, const uint32_t *array, bool is_swizzled, void *map) {
    draft[threadIdx.x] = 0;
    __syncwarp();
    if (threadIdx.x == 0) {
        REPLACE("rank", "1");
        REPLACE("elemtype", "2");
        REPLACE("global_dim", "0, 32");
        REPLACE("global_dim", "1, 12");
        REPLACE("box_dim", "0, 8");
        REPLACE("box_dim", "1, 8");
        REPLACE("element_stride", "0, 1");
        REPLACE("element_stride", "1, 1");
        if (is_swizzled) REPLACE("swizzle_mode", "1");
        asm volatile("tensormap.replace.tile.global_address.shared::cta.b1024.b64 [%0], %1;" ::"r"(shared(draft)), "l"(array) : "memory");
        asm volatile("tensormap.replace.tile.global_stride.shared::cta.b1024.b64 [%0], 0, %1;" ::"r"(shared(draft)), "l"(128ull) : "memory");
    }
    __syncwarp();
    asm volatile("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [%0], [%1], 128;" ::"l"(map), "r"(shared(draft)) : "memory");
    asm volatile("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(map) : "memory");
    __syncwarp();
}

extern "C" __global__ void tensor_replace(char *maps, const uint32_t *in, uint32_t *loaded, uint32_t *stored) {
    __shared__ alignas(1024) uint32_t tile[64];
    __shared__ alignas(128) uint32_t draft[32];
    __shared__ uint64_t barrier;
    const int block = blockIdx.x;
    char *from = maps + 256 * block, *to = from + 128;
    describe(draft, in, block % 2, from);
    describe(draft, stored + 12 * 32 * block, false, to);
    if (threadIdx.x == 0) {
        init(&barrier, 1);
        fence_async();
        arrive_expecting(&barrier, sizeof tile);
        asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];"
                     ::"r"(shared(tile)), "l"(from), "r"(8 * block + 4), "r"(2 * block), "r"(shared(&barrier)) : "memory");
    }
    __syncwarp();
    if (!wait(&barrier, 0)) return;
    for (int i = threadIdx.x; i < 64; i += 32) loaded[64 * block + i] = tile[i];
    if (threadIdx.x == 0) {
        asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];"
                     ::"l"(to), "r"(4 * block), "r"(3 * block), "r"(shared(tile)) : "memory");
        finish_stores();
    }
}
