#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace chika::bench {

// A dependency graph that belongs to no scheduler. Tasks are numbered from 0, and depend only on earlier tasks.
class TaskGraph {
public:
    static constexpr uint32_t kNone = UINT32_MAX;

    // Hints that a programmer would know in advance, and would use to choose between a library's constructs.
    double meanTaskNs = 0;
    bool tasksWait = false;  // whether tasks spawn subtasks and wait for them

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
    // Returns kNone if the task has no dependents.
    uint32_t LastDependentOf(uint32_t task) const { return m_lastDependents[task]; }

private:
    std::vector<uint32_t> m_edges;
    std::vector<uint32_t> m_firstEdges{0};
    std::vector<uint32_t> m_lastDependents;
    std::vector<uint32_t> m_roots;
};

}  // namespace chika::bench
