#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace chika::bench {

// Tasks numbered from 0, each after some earlier ones: what a program knows before it tells a scheduler.
class TaskGraph {
public:
    static constexpr uint32_t kNone = UINT32_MAX;

    // What its author would know, and choose a library's form by.
    double meanTaskNs = 0;
    bool tasksWait = false;  // for tasks of their own

    void Add(std::span<const uint32_t> prerequisites) {
        for (const uint32_t prerequisite : prerequisites) m_lastDependents[prerequisite] = Size();
        if (prerequisites.empty()) m_roots.push_back(Size());
        m_edges.insert(m_edges.end(), prerequisites.begin(), prerequisites.end());
        m_firstEdges.push_back(static_cast<uint32_t>(m_edges.size()));
        m_lastDependents.push_back(kNone);
    }

    uint32_t Size() const { return static_cast<uint32_t>(m_lastDependents.size()); }
    bool HasEdges() const { return !m_edges.empty(); }
    std::span<const uint32_t> Roots() const { return m_roots; }
    std::span<const uint32_t> PrerequisitesOf(uint32_t task) const {
        return {m_edges.data() + m_firstEdges[task], m_edges.data() + m_firstEdges[task + 1]};
    }
    // Or kNone.
    uint32_t LastDependentOf(uint32_t task) const { return m_lastDependents[task]; }

private:
    std::vector<uint32_t> m_edges;
    std::vector<uint32_t> m_firstEdges{0};
    std::vector<uint32_t> m_lastDependents;
    std::vector<uint32_t> m_roots;
};

}  // namespace chika::bench
