#include "model/hues.hpp"

#include <cmath>

namespace chika::viewer {

float ColourDistance(uint32_t first, uint32_t second) {
    const auto squared = [&](int shift) {
        const int difference = static_cast<int>(first >> shift & 0xFF) - static_cast<int>(second >> shift & 0xFF);
        return static_cast<float>(difference * difference);
    };
    // The eye is most sensitive to green.
    return std::sqrt(2 * squared(16) + 4 * squared(8) + 3 * squared(0));
}

std::vector<Neighbourhood> FindNeighbours(const Trace& trace) {
    // These limits keep the work small for any trace. A name that is left out gets a colour from its spelling.
    constexpr size_t kMostSampledSlices = 100'000;
    constexpr size_t kMostNames = 256;
    constexpr size_t kMostNeighbours = 8;

    std::map<NameIndex, int64_t> totalNs;
    std::map<NameIndex, std::map<NameIndex, int64_t>> meetings;
    const auto meet = [&](const Slice& slice, SliceIndex index) {
        if (index == kNone) return;
        const Slice& other = trace.slices[index];
        if (other.kind > SliceKind::Scope || other.name == slice.name) return;
        ++meetings[slice.name][other.name];
        ++meetings[other.name][slice.name];
    };
    const size_t stride = trace.slices.size() / kMostSampledSlices + 1;
    for (const Thread& thread : trace.threads) {
        for (const std::vector<SliceIndex>& row : thread.rows) {
            for (size_t place = 0; place < row.size(); place += stride) {
                const Slice& slice = trace.slices[row[place]];
                if (slice.kind > SliceKind::Scope) continue;
                totalNs[slice.name] += slice.DurationNs();
                meet(slice, place == 0 ? kNone : row[place - 1]);
                meet(slice, slice.enclosing);
            }
        }
    }

    const auto greatest = [](const std::map<NameIndex, int64_t>& amounts, size_t count) {
        std::vector<std::pair<NameIndex, int64_t>> sorted(amounts.begin(), amounts.end());
        std::ranges::stable_sort(sorted, std::greater(), [](const auto& each) { return each.second; });
        std::vector<NameIndex> names(std::min(sorted.size(), count));
        for (size_t place = 0; place < names.size(); ++place) names[place] = sorted[place].first;
        return names;
    };
    std::vector<Neighbourhood> neighbourhoods;
    for (const NameIndex name : greatest(totalNs, kMostNames)) {
        neighbourhoods.push_back({name, greatest(meetings[name], kMostNeighbours)});
    }
    return neighbourhoods;
}

// Being distinct from the neighbours matters most. Next comes being little used, and then being unlike any used hue.
uint32_t HueChooser::Choose(std::span<const uint32_t> neighbourHues) const {
    std::tuple<float, int64_t, float> bestScore{-1, 0, 0};
    uint32_t best = 0;
    for (uint32_t hue = 0; hue < std::size(kHues); ++hue) {
        float fromNeighbours = kDistinctColours;
        for (const uint32_t other : neighbourHues) {
            fromNeighbours = std::min(fromNeighbours, ColourDistance(kHues[hue], kHues[other]));
        }
        float fromUsed = INFINITY;
        for (uint32_t other = 0; other < std::size(kHues); ++other) {
            if (m_uses[other] > 0) fromUsed = std::min(fromUsed, ColourDistance(kHues[hue], kHues[other]));
        }
        const std::tuple score(fromNeighbours, -int64_t{m_uses[hue]}, fromUsed);
        if (score <= bestScore) continue;
        bestScore = score;
        best = hue;
    }
    return best;
}

std::vector<uint32_t> HueChooser::HuesFor(std::span<const std::string> labels,
                                          std::span<const Neighbourhood> neighbourhoods) {
    for (const auto& [name, neighbours] : neighbourhoods) {
        if (m_hueOfLabel.contains(labels[name])) continue;
        std::vector<uint32_t> neighbourHues;
        for (const NameIndex neighbour : neighbours) {
            const auto known = m_hueOfLabel.find(labels[neighbour]);
            if (known != m_hueOfLabel.end()) neighbourHues.push_back(known->second);
        }
        const uint32_t hue = Choose(neighbourHues);
        m_hueOfLabel.emplace(labels[name], hue);
        ++m_uses[hue];
    }
    std::vector<uint32_t> hues;
    hues.reserve(labels.size());
    for (const std::string& label : labels) {
        const auto known = m_hueOfLabel.find(label);
        const auto bySpelling = static_cast<uint32_t>(std::hash<std::string>()(label) % std::size(kHues));
        hues.push_back(known == m_hueOfLabel.end() ? bySpelling : known->second);
    }
    return hues;
}

}  // namespace chika::viewer
