#pragma once

#include <chika/jobs/job_system.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace chika::jobs {

namespace detail {
struct GraphData;
}

// Jobs and dependencies that are built once and run many times, which is cheaper than scheduling them anew: a node
// takes a slot only while it is queued, and often none, since it follows its last prerequisite in the same job.
//
// If a node fails, those after it are skipped unless they are RunAnyway, and the run fails the same way.
// A graph cannot be changed, run again or destroyed while it runs; the first two throw JobUsageError.
// Its memory comes from the default allocator. Once that has refused a node or a dependency, every run is refused.
class JobGraph {
public:
    struct Node {
        uint32_t index = UINT32_MAX;
    };

    JobGraph() = default;
    JobGraph(JobGraph&& other) noexcept { *this = std::move(other); }
    JobGraph& operator=(JobGraph&& other) noexcept;
    ~JobGraph();

    // The callable is called once in each run. As with any job, the node ends only when its children have.
    template <class F>
    Node Add(JobName name, F&& callable, JobOptions options = {}) {
        return AddNode(SmallJobFunction(std::forward<F>(callable)), detail::LabelFor<F>(name, options));
    }
    // `after` starts once `before` has ended. Throws std::out_of_range for a node that is not there.
    void AddDependency(Node before, Node after);
    [[nodiscard]] size_t Size() const;

    // Throws JobUsageError, naming the nodes, if there is a cycle. Run does this itself after a change.
    void Compile();
    // Also fails while the graph runs, and if memory was refused.
    JobResult<> TryCompile();

    // One job that ends when all the nodes have, to be released or detached like any other.
    [[nodiscard]] JobHandle Run(JobSystem& jobs, Prerequisites prerequisites = {}, JobName name = "Graph",
                                JobOptions options = {});

private:
    Node AddNode(SmallJobFunction function, detail::Label label);

    detail::GraphData* m_data = nullptr;  // made with the first node
    bool m_lacksMemory = false;
};

}  // namespace chika::jobs
