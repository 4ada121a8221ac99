// The kernels of kernels/src/crowd.rs, line for line in CUDA C: "twin" is `crowd_naive`, and
// "twin-tiled" is `crowd_tiled`. Each times the lesson's first step.
#include <cmath>

#include "input.cuh"
#include "peer.cuh"

constexpr size_t TILE = 128;
constexpr float SIGHT = 0.05f, ALIGNMENT = 0.3f, COHESION = 0.2f, SEPARATION = 12.0f;
constexpr float HOMING = 0.15f, CRUISING = 0.3f, STRIDE = 0.025f;

// The kernels work in float, and the CPU's check in double.
template <typename Real> struct alignas(16) AgentOf {
    Real x, y, vx, vy;
};
using Agent = AgentOf<float>;

// The one instruction of `cuda_ext::fast::recip`. `__fdividef(1, x)` would cost more.
__host__ __device__ float recip(float x) {
#ifdef __CUDA_ARCH__
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
#else
    return 1.0f / x;
#endif
}
__host__ __device__ double recip(double x) { return 1.0 / x; }

template <typename Real> struct Impression {
    Real weight = 0, velocity[2] = {}, offset[2] = {};
    Real close_weight = 0, close_offset[2] = {};

    __host__ __device__ void notice(Agent me, Agent other) {
        Real dx = Real{other.x} - me.x, dy = Real{other.y} - me.y;
        Real nearness = SIGHT * SIGHT * recip(SIGHT * SIGHT + dx * dx + dy * dy);
        Real w = nearness * nearness;
        weight += w;
        velocity[0] += w * other.vx;
        velocity[1] += w * other.vy;
        offset[0] += w * dx;
        offset[1] += w * dy;

        Real close = (w * w) * (w * w);
        close_weight += close;
        close_offset[0] += close * dx;
        close_offset[1] += close * dy;
    }

    __host__ __device__ AgentOf<Real> steer(Agent me) const {
        Real radius_squared = me.x * me.x + me.y * me.y;
        Real speed_squared = me.vx * me.vx + me.vy * me.vy;
        auto along = [&](int axis, Real position, Real own) {
            return own + ALIGNMENT * (velocity[axis] / weight - own) +
                   COHESION * offset[axis] / weight -
                   SEPARATION * close_offset[axis] / close_weight -
                   HOMING * radius_squared * radius_squared * position +
                   CRUISING * (1.0f - speed_squared) * own;
        };
        Real vx = along(0, me.x, me.vx), vy = along(1, me.y, me.vy);
        return {me.x + STRIDE * vx, me.y + STRIDE * vy, vx, vy};
    }
};

__global__ void crowd_naive(const Agent *__restrict__ crowd, size_t n, Agent *next) {
    size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        Agent me = crowd[i];
        Impression<float> seen;
        for (size_t j = 0; j < n; j++) seen.notice(me, crowd[j]);
        next[i] = seen.steer(me);
    }
}

__global__ void crowd_tiled(const Agent *__restrict__ crowd, size_t n, Agent *next) {
    __shared__ Agent tile[TILE];
    size_t t = threadIdx.x;
    size_t i = blockIdx.x * TILE + t;
    Agent me = crowd[min(i, n - 1)];
    Impression<float> seen;

    for (size_t first = 0; first < n; first += TILE) {
        size_t others = min(n - first, TILE);
        if (t < others) tile[t] = crowd[first + t];
        __syncthreads();

        for (size_t j = 0; j < others; j++) seen.notice(me, tile[j]);
        __syncthreads();
    }

    if (i < n) next[i] = seen.steer(me);
}

// Agents strewn over a disc, as in crates/course-cpu/src/crowd.rs.
std::vector<Agent> whirl(size_t n) {
    constexpr float PI = 3.14159265f;
    std::vector<float> random = input::floats(3 * n, 1);
    std::vector<Agent> crowd(n);
    for (size_t i = 0; i < n; i++) {
        float radius = 0.85f * std::sqrt(0.5f + 0.5f * random[3 * i]);
        float angle = PI * random[3 * i + 1];
        float x = radius * std::cos(angle), y = radius * std::sin(angle);
        float eddy = 1.5f * (std::sin(4.0f * x + 1.0f) + std::cos(5.0f * y));
        float heading = angle + PI / 2.0f + eddy + random[3 * i + 2];
        crowd[i] = {x, y, std::cos(heading), std::sin(heading)};
    }
    return crowd;
}

// Every agent must have moved by its new velocity, and every 61st velocity is checked on the CPU.
// The tolerances are the lesson's.
bool is_one_step(const std::vector<Agent> &crowd, const std::vector<Agent> &next) {
    double velocity_tolerance = 1e-5 + 1e-8 * crowd.size();
    bool right = true;
    for (size_t i = 0; i < crowd.size(); i++) {
        right &= std::abs(crowd[i].x + STRIDE * next[i].vx - next[i].x) <= 1e-6f &&
                 std::abs(crowd[i].y + STRIDE * next[i].vy - next[i].y) <= 1e-6f;
        if (i % 61 != 0) continue;
        Impression<double> seen;
        for (Agent other : crowd) seen.notice(crowd[i], other);
        AgentOf<double> expected = seen.steer(crowd[i]);
        right &= std::abs(next[i].vx - expected.vx) <= velocity_tolerance &&
                 std::abs(next[i].vy - expected.vy) <= velocity_tolerance;
    }
    return right;
}

template <auto KERNEL> void measure(const char *variant, const std::vector<Agent> &crowd) {
    size_t n = crowd.size();
    Agent *crowd_device = upload(crowd), *next = poisoned<Agent>(n);
    unsigned grid = (n + TILE - 1) / TILE;
    float milliseconds = median_milliseconds([&] { KERNEL<<<grid, TILE>>>(crowd_device, n, next); });
    report(variant, is_one_step(crowd, download(next, n)), milliseconds);
    CHECK(cudaFree(crowd_device));
    CHECK(cudaFree(next));
}

int main(int argc, char **argv) {
    std::vector<Agent> crowd = whirl(size_argument(argc, argv));
    measure<crowd_naive>("twin", crowd);
    measure<crowd_tiled>("twin-tiled", crowd);
}
