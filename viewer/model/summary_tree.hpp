#pragma once

#include <chika/trace/trace.hpp>

namespace chika::viewer {

using namespace trace;

// A tree over items that are sorted by their start. Each node summarises four nodes of the level below. Drawing stops
// at nodes that are as small as a pixel, so its cost follows the number of pixels and not the number of items.
// `Leaves` needs size() and an operator[] that returns a node. A node needs startNs, endNs and Append(later).
template <class Leaves>
class SummaryTree {
public:
    using Node = std::remove_cvref_t<decltype(std::declval<const Leaves&>()[0])>;

    SummaryTree() = default;
    explicit SummaryTree(Leaves leaves) : m_leaves(std::move(leaves)) {
        if (m_leaves.size() > kFanOut) m_levels.push_back(Summarise(m_leaves));
        while (!m_levels.empty() && m_levels.back().size() > kFanOut) m_levels.push_back(Summarise(m_levels.back()));
    }

    const Leaves& GetLeaves() const { return m_leaves; }

    // Visits everything that touches `range`, in order. A node that is no longer than `resolutionNs` is visited in
    // place of its leaves. The walk stops when `visit` returns false.
    template <class Visit>
    void Walk(TimeRange range, int64_t resolutionNs, Visit&& visit) const {
        WalkUntil(range, [=](const Node& node) { return node.endNs - node.startNs <= resolutionNs; }, visit);
    }

    // Like Walk, but `suffices` decides whether a node is visited in place of its leaves.
    template <class Suffices, class Visit>
    void WalkUntil(TimeRange range, Suffices suffices, Visit&& visit) const {
        Descend(m_levels.size(), 0, range, suffices, visit);
    }

private:
    static constexpr size_t kFanOut = 4;

    template <class Nodes>
    static std::vector<Node> Summarise(const Nodes& nodes) {
        std::vector<Node> level;
        level.reserve((nodes.size() + kFanOut - 1) / kFanOut);
        for (size_t index = 0; index < nodes.size(); ++index) {
            if (index % kFanOut == 0) {
                level.push_back(nodes[index]);
            } else {
                level.back().Append(nodes[index]);
            }
        }
        return level;
    }

    template <class Suffices, class Visit>
    bool Descend(size_t height, size_t first, TimeRange range, Suffices suffices, Visit& visit) const {
        if (height == 0) {
            for (size_t index = first; index < std::min(first + kFanOut, m_leaves.size()); ++index) {
                const Node leaf = m_leaves[index];
                if (leaf.startNs > range.endNs || (leaf.endNs >= range.startNs && !visit(leaf))) return false;
            }
            return true;
        }
        const std::vector<Node>& level = m_levels[height - 1];
        for (size_t index = first; index < std::min(first + kFanOut, level.size()); ++index) {
            const Node& node = level[index];
            if (node.startNs > range.endNs) return false;
            if (node.endNs < range.startNs) continue;
            if (!(suffices(node) ? visit(node) : Descend(height - 1, index * kFanOut, range, suffices, visit)))
                return false;
        }
        return true;
    }

    Leaves m_leaves;
    std::vector<std::vector<Node>> m_levels;  // the finest first
};

}  // namespace chika::viewer
