// Times one piece of work on several thread pools, in shuffled rounds.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <functional>
#include <numeric>
#include <random>
#include <thread>
#include <vector>

namespace example {

struct Contender {
    const char* name;
    // Does the work once, and gives the milliseconds of the part that counts.
    std::function<double()> run;
};

template <class Work>
double Milliseconds(Work work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

struct Median {
    explicit Median(std::vector<double> values) {
        std::ranges::sort(values);
        const auto count = static_cast<double>(values.size());
        const auto outside = static_cast<size_t>(std::max(0.0, count / 2 - 0.98 * std::sqrt(count) - 0.5));
        value = (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
        low = values[outside];
        high = values[values.size() - 1 - outside];
    }

    double value;
    // Its 95% interval, from the ranks.
    double low;
    double high;
};

// Prints each one's median time, and the median over the rounds of the first one's time divided by its own.
inline void CompareInRounds(const char* work, const std::vector<Contender>& contenders, int rounds) {
    std::vector<std::vector<double>> times(contenders.size());
    std::vector<size_t> order(contenders.size());
    std::iota(order.begin(), order.end(), 0);
    std::mt19937 random(1);
    for (const Contender& contender : contenders) contender.run();
    for (int round = 0; round < rounds; ++round) {
        std::ranges::shuffle(order, random);
        for (const size_t index : order) {
            std::this_thread::sleep_for(std::chrono::milliseconds(5));  // the last pool's threads stop spinning
            times[index].push_back(contenders[index].run());
        }
    }
    std::printf("%s, %d rounds\n", work, rounds);
    for (size_t index = 0; index < contenders.size(); ++index) {
        std::printf("  %-12s %8.3f ms", contenders[index].name, Median(times[index]).value);
        std::vector<double> ratios(times[0].size());
        std::ranges::transform(times[0], times[index], ratios.begin(), std::divides());
        const Median ratio(ratios);
        if (index != 0) {
            std::printf("   %s takes %.3f of it (%.3f to %.3f)", contenders[0].name, ratio.value, ratio.low,
                        ratio.high);
        }
        std::printf("\n");
    }
}

}  // namespace example
