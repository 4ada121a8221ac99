// What every peer shares: error checks, timing by the same method as the lessons, and its report.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <thread>
#include <vector>

#define CHECK(call) check_status((call), #call)

inline void check_status(cudaError_t status, const char *call) {
    if (status != cudaSuccess) {
        std::fprintf(stderr, "%s: %s\n", call, cudaGetErrorString(status));
        std::exit(1);
    }
}

// The one argument: the lesson's --size.
inline size_t size_argument(int argc, char **argv) {
    size_t size = argc == 2 ? std::strtoull(argv[1], nullptr, 10) : 0;
    if (size == 0) {
        std::fprintf(stderr, "usage: %s SIZE\n", argv[0]);
        std::exit(2);
    }
    return size;
}

// `shape(x)` for `count` seeded, uniformly random x in [0, 1), made on every core.
template <typename Shape> std::vector<float> random_floats(size_t count, size_t seed, Shape shape) {
    std::vector<float> values(count);
    size_t cores = std::max(1u, std::thread::hardware_concurrency());
    auto fill = [&](size_t core) {
        std::seed_seq seeds{seed, core};
        std::mt19937 generator(seeds);
        for (size_t i = count * core / cores; i < count * (core + 1) / cores; i++) {
            values[i] = shape((generator() >> 8) * 0x1p-24f);
        }
    };
    std::vector<std::thread> threads;
    for (size_t core = 0; core < cores; core++) threads.emplace_back(fill, core);
    for (std::thread &thread : threads) thread.join();
    return values;
}

// Device memory filled with a pattern that no right answer has.
template <typename T> T *poisoned(size_t count) {
    T *device;
    CHECK(cudaMalloc(&device, count * sizeof(T)));
    CHECK(cudaMemset(device, 0xcd, count * sizeof(T)));
    return device;
}

template <typename T> T *upload(const std::vector<T> &host) {
    T *device = poisoned<T>(host.size());
    CHECK(cudaMemcpy(device, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice));
    return device;
}

template <typename T> std::vector<T> download(const T *device, size_t count) {
    std::vector<T> host(count);
    CHECK(cudaMemcpy(host.data(), device, count * sizeof(T), cudaMemcpyDeviceToHost));
    return host;
}

// The milliseconds of each of `count` launches, all queued before any is waited for.
template <typename Launch> std::vector<float> time_launches(int count, Launch launch) {
    std::vector<cudaEvent_t> events(2 * count);
    for (cudaEvent_t &event : events) CHECK(cudaEventCreate(&event));
    for (int i = 0; i < count; i++) {
        CHECK(cudaEventRecord(events[2 * i]));
        launch();
        CHECK(cudaEventRecord(events[2 * i + 1]));
    }
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    std::vector<float> times(count);
    for (int i = 0; i < count; i++) {
        CHECK(cudaEventElapsedTime(&times[i], events[2 * i], events[2 * i + 1]));
    }
    for (cudaEvent_t event : events) CHECK(cudaEventDestroy(event));
    return times;
}

// After a launch to warm up, the median of about 0.2 s of launches: at least 3, at most 101.
template <typename Launch> float median_milliseconds(Launch launch) {
    float first = time_launches(1, launch)[0];
    int count = static_cast<int>(std::clamp(200.0f / first, 3.0f, 101.0f));
    std::vector<float> times = time_launches(count, launch);
    std::sort(times.begin(), times.end());
    return times[count / 2];
}

// One line of JSON, with the fields of a lesson's run. A negative answer means that there is none.
inline void report(const char *variant, bool verified, float milliseconds, long long answer = -1) {
    std::printf("{\"variant\": \"%s\", \"verified\": %s, \"ms\": %f", variant,
                verified ? "true" : "false", milliseconds);
    if (answer >= 0) std::printf(", \"answer\": %lld", answer);
    std::printf("}\n");
}
