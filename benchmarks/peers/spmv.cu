// cuSPARSE's product of a CSR matrix and a vector, by the faster of its two algorithms, each after
// its untimed preprocessing. `--matrix` is the lesson's option, and the entries lie where its do.
#include <cusparse.h>

#include <cfloat>
#include <cmath>
#include <cstring>

#include "input.cuh"
#include "peer.cuh"

static void require(cusparseStatus_t status) {
    if (status != CUSPARSE_STATUS_SUCCESS) {
        std::fprintf(stderr, "cuSPARSE: %s\n", cusparseGetErrorString(status));
        std::exit(1);
    }
}

struct Pattern {
    std::vector<int> starts{0}, columns;
};

// These two follow crates/course-cpu/src/spmv.rs.
static Pattern band(int n) {
    Pattern pattern;
    for (int row = 0; row < n; row++) {
        for (int column = std::max(0, row - 16); column < std::min(n, row + 16); column++) {
            pattern.columns.push_back(column);
        }
        pattern.starts.push_back(pattern.columns.size());
    }
    return pattern;
}

static Pattern power_law(uint64_t n) {
    Pattern pattern;
    for (uint64_t row = 0; row < n; row++) {
        const double chance = (input::word(row, 1) + 1.0) * 0x1p-32;
        const uint64_t length = std::min<uint64_t>(n, 14.6 * (std::pow(chance, -2.0 / 3.0) - 1));
        for (uint64_t k = 0; k < length; k++) {
            const uint64_t from = k * n / length, to = (k + 1) * n / length;
            pattern.columns.push_back(from + (input::word(pattern.columns.size(), 2) * (to - from) >> 32));
        }
        pattern.starts.push_back(pattern.columns.size());
    }
    return pattern;
}

// The lesson's rule.
static bool is_product(const std::vector<float> &y, const Pattern &pattern, const std::vector<float> &values,
                       const std::vector<float> &x) {
    for (size_t row = 0; row < y.size(); row++) {
        const int start = pattern.starts[row], end = pattern.starts[row + 1];
        double sum = 0, magnitude = 0;
        for (int i = start; i < end; i++) {
            const double term = double{values[i]} * x[pattern.columns[i]];
            sum += term;
            magnitude += std::abs(term);
        }
        if (!(std::abs(y[row] - sum) <= (4 + 2 * std::sqrt(end - start)) * FLT_EPSILON * magnitude)) return false;
    }
    return true;
}

int main(int argc, char **argv) {
    const bool is_named = argc == 4 && std::strcmp(argv[2], "--matrix") == 0;
    const int n = static_cast<int>(size_argument(is_named ? 2 : argc, argv));
    const Pattern pattern = is_named && std::strcmp(argv[3], "band") == 0 ? band(n) : power_law(n);
    const size_t entries = pattern.columns.size();
    const std::vector<float> values = input::floats(entries, 3), x = input::floats(n, 4);

    cusparseHandle_t cusparse;
    require(cusparseCreate(&cusparse));
    int *starts = upload(pattern.starts), *columns = upload(pattern.columns);
    float *values_device = upload(values), fastest = INFINITY;
    cusparseDnVecDescr_t x_device, y_device;
    require(cusparseCreateDnVec(&x_device, n, upload(x), CUDA_R_32F));
    bool is_right = true;
    for (cusparseSpMVAlg_t algorithm : {CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2}) {
        cusparseSpMatDescr_t a;
        require(cusparseCreateCsr(&a, n, n, entries, starts, columns, values_device, CUSPARSE_INDEX_32I,
                                  CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
        float *y = poisoned<float>(n);
        require(cusparseCreateDnVec(&y_device, n, y, CUDA_R_32F));
        const float one = 1, zero = 0;
        auto call = [&](auto function, auto last) {
            require(function(cusparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a, x_device, &zero, y_device,
                             CUDA_R_32F, algorithm, last));
        };
        size_t bytes = 0;
        call(cusparseSpMV_bufferSize, &bytes);
        char *scratch = poisoned<char>(bytes + 1);
        call(cusparseSpMV_preprocess, scratch);
        fastest = std::min(fastest, median_milliseconds([&] { call(cusparseSpMV, scratch); }));
        is_right = is_right && is_product(download(y, n), pattern, values, x);
    }
    report("cusparse", is_right, fastest, entries);
}
