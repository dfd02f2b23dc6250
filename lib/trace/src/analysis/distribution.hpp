#pragma once

#include <chika/trace/analysis.hpp>

#include <bit>

namespace chika::trace::detail {

// Collects batches of durations and computes their percentiles. Beyond a few thousand values it switches to a histogram
// whose buckets are 0.2% wide, so that memory does not grow with the run.
class Distribution {
public:
    void Add(std::span<const int64_t> valuesNs) {
        constexpr size_t kMostKept = 8192;
        const bool isFirst = m_count == 0;
        m_count += valuesNs.size();
        m_keptNs.insert(m_keptNs.end(), valuesNs.begin(), valuesNs.end());
        if (isFirst || valuesNs.empty() || m_count <= kMostKept) return;
        for (const int64_t ns : std::exchange(m_keptNs, {})) {
            const size_t bucket = BucketOf(static_cast<uint64_t>(ns));
            if (bucket >= m_buckets.size()) m_buckets.resize(bucket + 1);
            ++m_buckets[bucket];
            m_maxNs = std::max(m_maxNs, ns);
        }
    }

    Percentiles Summary() const {
        if (m_buckets.empty()) return PercentilesOf(m_keptNs);
        const auto at = [&](uint64_t percent) {
            size_t bucket = 0;
            for (uint64_t passed = m_buckets[0]; passed < (m_count * percent + 99) / 100;)
                passed += m_buckets[++bucket];
            return std::min(MiddleOf(bucket), m_maxNs);
        };
        return {m_count, at(50), at(90), at(99), m_maxNs};
    }

private:
    // A bucket is identified by a value's ten most significant bits and the number of bits below them.
    static constexpr size_t kBucketsForEachDoubling = 512;

    static size_t BucketOf(uint64_t ns) {
        const auto shift = static_cast<size_t>(std::bit_width(ns / (2 * kBucketsForEachDoubling)));
        return shift * kBucketsForEachDoubling + static_cast<size_t>(ns >> shift);
    }
    static int64_t MiddleOf(size_t bucket) {
        const size_t shift = std::max<size_t>(bucket / kBucketsForEachDoubling, 1) - 1;
        const uint64_t firstBits = bucket - shift * kBucketsForEachDoubling;
        return static_cast<int64_t>((firstBits << shift) + (uint64_t{1} << shift >> 1));
    }

    uint64_t m_count = 0;
    std::vector<int64_t> m_keptNs;
    std::vector<uint64_t> m_buckets;
    int64_t m_maxNs = 0;
};

}  // namespace chika::trace::detail
