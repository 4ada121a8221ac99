// cuBLAS's dot product, beside the kernels of kernels/src/dot.rs.
#include <climits>
#include <cmath>
#include <cublas_v2.h>

#include "peer.cuh"

// Relative to the sum in double. The terms are positive, so a missing block of them shows.
constexpr double TOLERANCE = 1e-4;

static void check_cublas(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS) {
        std::fprintf(stderr, "cuBLAS: %s\n", cublasGetStatusString(status));
        std::exit(1);
    }
}

// Values from 2^-10 to 2^10, as in the lesson.
static std::vector<float> mixed_sizes(size_t count, unsigned seed) {
    return random_floats(count, seed, [](float x) { return std::exp2(20.0f * x - 10.0f); });
}

int main(int argc, char **argv) {
    size_t n = size_argument(argc, argv);
    std::vector<float> a = mixed_sizes(n, 1), b = mixed_sizes(n, 2);
    float *a_device = upload(a), *b_device = upload(b), *sum_device = poisoned<float>(1);

    cublasHandle_t handle;
    check_cublas(cublasCreate(&handle));
    // Or each call would wait to hand its result to the host.
    check_cublas(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
    float milliseconds = median_milliseconds([&] {
        check_cublas(n <= INT_MAX ? cublasSdot(handle, n, a_device, 1, b_device, 1, sum_device)
                                  : cublasSdot_64(handle, n, a_device, 1, b_device, 1, sum_device));
    });

    double expected = 0.0;
    for (size_t i = 0; i < n; i++) expected += static_cast<double>(a[i]) * b[i];
    double error = std::abs(download(sum_device, 1)[0] - expected);
    report("cublas", error <= TOLERANCE * expected, milliseconds);
}
