#pragma once

#include "model/summary_tree.hpp"

namespace chika::viewer {

// A level that changes in steps.
class Gauge {
public:
    struct Column {
        float peak = 0;
        float mean = 0;
    };

    Gauge() = default;
    // Starts at 0, and goes up and down by one at those times, which may be in any order.
    static Gauge Counting(std::vector<int64_t> rises, std::vector<int64_t> falls);
    // Level i holds from time i to time i + 1.
    static Gauge Listing(std::vector<float> levels);
    // Level i holds from times[i] to times[i + 1], which is later.
    static Gauge Stepping(std::vector<int64_t> times, std::vector<float> levels) {
        return Gauge({std::move(times), std::move(levels)});
    }

    float Peak() const { return m_peak; }
    float At(int64_t timeNs) const;
    // Samples the level in `count` columns. However short a spike is, the peak of its column includes it. The peak of
    // one neighbouring column may include it too.
    std::vector<Column> Columns(double startNs, double columnNs, size_t count) const;
    // Returns the exact peak. Both ends of the range are included.
    float PeakIn(TimeRange range) const;

private:
    struct Stretch {
        int64_t startNs;
        int64_t endNs;
        float peak;
        float area;

        void Append(const Stretch& later) {
            endNs = later.endNs;
            peak = std::max(peak, later.peak);
            area += later.area;
        }
    };

    struct Steps {
        std::vector<int64_t> times;  // the last one only ends the step before it
        std::vector<float> levels;

        size_t size() const { return times.empty() ? 0 : times.size() - 1; }
        Stretch operator[](size_t index) const {
            const auto lengthNs = static_cast<float>(times[index + 1] - times[index]);
            return {times[index], times[index + 1], levels[index], levels[index] * lengthNs};
        }
    };

    explicit Gauge(Steps steps);

    float m_peak = 0;
    SummaryTree<Steps> m_tree;
};

}  // namespace chika::viewer
