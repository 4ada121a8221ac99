// cuBLAS's product of two square matrices, with ordinary f32 multiply-adds.
#include <cublas_v2.h>

#include <cfloat>
#include <cmath>
#include <random>

#include "peer.cuh"

static void require(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS) {
        std::fprintf(stderr, "cuBLAS: %s\n", cublasGetStatusString(status));
        std::exit(1);
    }
}

static std::vector<float> random_matrix(int side, unsigned seed) {
    std::minstd_rand generator(seed);
    std::uniform_real_distribution<float> uniform(-1.0f, 1.0f);
    std::vector<float> values(size_t(side) * side);
    for (float &value : values) value = uniform(generator);
    return values;
}

// cuBLAS stores a matrix column by column, so it sees each of ours transposed, and C' = B'A'.
static std::vector<double> product_in_f64(cublasHandle_t cublas, const std::vector<float> &a,
                                          const std::vector<float> &b, int n) {
    double *a_device = upload(std::vector<double>(a.begin(), a.end()));
    double *b_device = upload(std::vector<double>(b.begin(), b.end()));
    double *c_device = poisoned<double>(a.size());
    const double one = 1, zero = 0;
    require(cublasDgemm(cublas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b_device, n, a_device, n,
                        &zero, c_device, n));
    return download(c_device, a.size());
}

int main(int argc, char **argv) {
    const int n = static_cast<int>(size_argument(argc, argv));
    const std::vector<float> a = random_matrix(n, 1), b = random_matrix(n, 2);
    float *a_device = upload(a), *b_device = upload(b), *c_device = poisoned<float>(a.size());

    // A new handle does not use TF32, and the tolerance below would not let it.
    cublasHandle_t cublas;
    require(cublasCreate(&cublas));
    const float one = 1, zero = 0;
    float milliseconds = median_milliseconds([&] {
        require(cublasSgemm(cublas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b_device, n, a_device,
                            n, &zero, c_device, n));
    });

    const std::vector<float> c = download(c_device, a.size());
    const std::vector<double> expected = product_in_f64(cublas, a, b, n);
    const double tolerance = 4.0 * FLT_EPSILON * n;
    bool verified = std::equal(c.begin(), c.end(), expected.begin(), [&](float got, double wanted) {
        return std::abs(got - wanted) <= tolerance;
    });
    report("cublas", verified, milliseconds);
}
