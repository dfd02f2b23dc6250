// Times by name, for one run or for two side by side.
#pragma once

#include "model/findings.hpp"

namespace chika::viewer {

// The second may have no run.
using Extents = std::array<Extent, 2>;

struct NameRow {
    std::string_view label;  // points into one of the runs
    std::array<NameTimes, 2> times{};
    std::array<int64_t, 2> frames{1, 1};  // what each run's figures are divided by in a comparison

    int64_t OwnNs(size_t side) const { return times[side].ownNs / frames[side]; }
    double Runs(size_t side) const {
        return static_cast<double>(times[side].runs.count) / static_cast<double>(frames[side]);
    }
    int64_t ChangeNs() const { return OwnNs(1) - OwnNs(0); }
};

// Two runs seldom have the same number of frames. So if both have frames, their figures are divided by those numbers.
bool ComparesByFrame(const Extents& extents);

// The rows are sorted by their own time in the first run, with the greatest first.
std::vector<NameRow> TabulateNames(const Extents& extents);

enum class NameColumn : uint8_t {
    Name,
    Count,
    Own,
    Total,
    Median,
    P99,
    Longest,
    // The rest are for a comparison.
    FirstCount,
    FirstOwn,
    OtherCount,
    OtherOwn,
    Change,  // sorts by size, whichever the sign
    Ratio,
};

struct NameOrder {
    NameColumn column = NameColumn::Own;
    bool descending = true;
    std::string filter{};
    bool firstRunOnly = false;

    bool operator==(const NameOrder&) const = default;
};

std::vector<const NameRow*> SortNames(std::span<const NameRow> rows, const NameOrder& order);

// Counts how long the runs of one name took. The bins are on a logarithmic scale.
struct Histogram {
    static constexpr size_t kBins = 40;
    struct Bin {
        uint64_t count = 0;
        SliceIndex longest = kNone;
        int64_t longestNs = -1;
    };

    double EdgeNs(size_t bin) const;

    std::string label;
    int64_t shortestNs = 0;
    int64_t longestNs = 0;
    std::array<std::array<Bin, kBins>, 2> bins{};  // for each run
};

Histogram HistogramOf(const Extents& extents, std::string_view label);

}  // namespace chika::viewer
