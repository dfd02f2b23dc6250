#include "model/gauge.hpp"

#include <cmath>
#include <numeric>

namespace chika::viewer {

Gauge::Gauge(Steps steps) : m_tree(std::move(steps)) {
    for (const float level : m_tree.GetLeaves().levels) m_peak = std::max(m_peak, level);
}

Gauge Gauge::Counting(std::vector<int64_t> rises, std::vector<int64_t> falls) {
    std::stable_sort(rises.begin(), rises.end());
    std::stable_sort(falls.begin(), falls.end());
    Steps steps;
    for (size_t risen = 0, fallen = 0; fallen < falls.size();) {
        const int64_t nowNs = risen < rises.size() ? std::min(rises[risen], falls[fallen]) : falls[fallen];
        while (risen < rises.size() && rises[risen] == nowNs) ++risen;
        while (fallen < falls.size() && falls[fallen] == nowNs) ++fallen;
        const auto level = static_cast<float>(risen - fallen);
        if (!steps.levels.empty() && steps.levels.back() == level) continue;
        steps.times.push_back(nowNs);
        steps.levels.push_back(level);
    }
    return Gauge(std::move(steps));
}

Gauge Gauge::Listing(std::vector<float> levels) {
    std::vector<int64_t> times(levels.size() + 1);
    std::iota(times.begin(), times.end(), 0);
    return Gauge({std::move(times), std::move(levels)});
}

float Gauge::At(int64_t timeNs) const {
    const Steps& steps = m_tree.GetLeaves();
    const auto after = static_cast<size_t>(std::ranges::upper_bound(steps.times, timeNs) - steps.times.begin());
    return after == 0 || after > steps.size() ? 0 : steps.levels[after - 1];
}

float Gauge::PeakIn(TimeRange range) const {
    float peak = 0;
    const auto isWithin = [&](const Stretch& stretch) {
        return stretch.startNs >= range.startNs && stretch.endNs <= range.endNs + 1;
    };
    m_tree.WalkUntil({range.startNs + 1, range.endNs}, isWithin, [&](const Stretch& stretch) {
        peak = std::max(peak, stretch.peak);
        return true;
    });
    return peak;
}

std::vector<Gauge::Column> Gauge::Columns(double startNs, double columnNs, size_t count) const {
    std::vector<Column> columns(count);
    const auto width = static_cast<double>(count);
    const TimeRange range{std::llround(startNs) - 1, std::llround(startNs + columnNs * width) + 1};
    const double columnsPerNs = 1 / columnNs;
    m_tree.Walk(range, static_cast<int64_t>(columnNs), [&](const Stretch& stretch) {
        if (stretch.peak == 0) return true;
        const double left = std::max((static_cast<double>(stretch.startNs) - startNs) * columnsPerNs, 0.0);
        const double right = std::min((static_cast<double>(stretch.endNs) - startNs) * columnsPerNs, width);
        const float mean = stretch.area / static_cast<float>(stretch.endNs - stretch.startNs);
        for (auto index = static_cast<int64_t>(left); static_cast<double>(index) < right; ++index) {
            const auto edge = static_cast<double>(index);
            Column& column = columns[index];
            column.peak = std::max(column.peak, stretch.peak);
            column.mean += mean * static_cast<float>(std::min(right, edge + 1) - std::max(left, edge));
        }
        return true;
    });
    return columns;
}

}  // namespace chika::viewer
