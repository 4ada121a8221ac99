// `vector_add_float4` of kernels/src/vector_add.rs, in CUDA C.
#include "peer.cuh"

constexpr unsigned BLOCK = 256;

__global__ void vector_add_float4(const float *__restrict__ a, const float *__restrict__ b,
                                  float *__restrict__ c, size_t n) {
    size_t t = blockIdx.x * blockDim.x + threadIdx.x;
    if (4 * t + 4 <= n) {
        float4 x = reinterpret_cast<const float4 *>(a)[t];
        float4 y = reinterpret_cast<const float4 *>(b)[t];
        reinterpret_cast<float4 *>(c)[t] = make_float4(x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w);
    } else {
        for (size_t i = 4 * t; i < n; i++) c[i] = a[i] + b[i];
    }
}

int main(int argc, char **argv) {
    size_t n = size_argument(argc, argv);
    auto centred = [](float x) { return 2.0f * x - 1.0f; };
    std::vector<float> a = random_floats(n, 1, centred), b = random_floats(n, 2, centred);

    float *a_device = upload(a), *b_device = upload(b), *c_device = poisoned<float>(n);
    unsigned grid = (n + 4 * BLOCK - 1) / (4 * BLOCK);
    float milliseconds = median_milliseconds(
        [&] { vector_add_float4<<<grid, BLOCK>>>(a_device, b_device, c_device, n); });

    std::vector<float> c = download(c_device, n);
    bool verified = true;
    for (size_t i = 0; i < n; i++) verified &= c[i] == a[i] + b[i];
    report("float4", verified, milliseconds);
}
