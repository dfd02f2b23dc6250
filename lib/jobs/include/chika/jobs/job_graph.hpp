#pragma once

#include <chika/jobs/data_access.hpp>
#include <chika/jobs/parallel_for.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>
#include <utility>

namespace chika::jobs {

namespace detail {
struct GraphData;

// A parameter that takes the number of items of a graph's loop, or a callable that is asked for it at each run.
class LoopCount {
public:
    template <std::convertible_to<ItemCount> Number>
    LoopCount(const Number& count) : m_ask([fixed = ItemCount(count)] { return fixed; }) {}
    template <std::invocable Ask>
    LoopCount(Ask ask) : m_ask(std::move(ask)) {}

    ItemCount operator()() const { return m_ask(); }

private:
    std::function<ItemCount()> m_ask;
};

// A parameter that takes a grain, or kAutoGrain.
class LoopGrain {
public:
    template <std::convertible_to<ItemCount> Number>
    LoopGrain(const Number& grain) : m_grain(FixedGrain(grain)) {}
    LoopGrain(AutoGrain /*tag*/) {}

    // 0 stands for the automatic grain.
    [[nodiscard]] uint32_t Get() const { return m_grain; }

private:
    uint32_t m_grain = 0;
};
}  // namespace detail

// Jobs and dependencies that are built once and run many times. That is cheaper than scheduling them anew, and the
// graph measures its nodes as it runs, so that it can start the longest path first.
//
//     JobGraph frame;
//     frame.Add("Steer", steer, Reads("Targets"), Writes("Velocities"));
//     frame.AddLoop("Move", count, kAutoGrain, move, Reads("Velocities"), Writes("Positions"));
//     frame.Add("Cull", cull, Reads("Positions", "Camera"), Writes("Visible"));
//     while (playing) ScopedJob(jobs, frame.Run(jobs)).Wait();
//
// Two nodes conflict if one writes data that the other reads or writes. A node comes after every earlier node that it
// conflicts with, so a run gives the result of running the nodes in the order in which they were added.
//
// If a node fails, those after it are skipped unless they are RunAnyway, and the run fails the same way. A graph cannot
// be changed, run again or destroyed while it runs; the first two throw JobUsageError. Its memory comes from the
// default allocator. Once that has refused a node or a dependency, every run is refused.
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
        return Add(name, std::forward<F>(callable), DataAccess(), DataAccess(), options);
    }
    template <class F, std::same_as<DataAccess> Access>
    Node Add(JobName name, F&& callable, const Access& access, JobOptions options = {}) {
        return Add(name, std::forward<F>(callable), access, DataAccess(), options);
    }
    template <class F, std::same_as<DataAccess> Access>
    Node Add(JobName name, F&& callable, const Access& first, const Access& second, JobOptions options = {}) {
        return AddNode(SmallJobFunction(std::forward<F>(callable)), detail::LabelFor<F>(name, options), first, second);
    }

    // A node that is a ParallelFor. `count` is a number, or a callable that returns one when the node starts. `grain`
    // is a number or kAutoGrain.
    template <class F>
    Node AddLoop(JobName name, detail::LoopCount count, detail::LoopGrain grain, F&& body, JobOptions options = {}) {
        return AddLoop(name, std::move(count), grain, std::forward<F>(body), DataAccess(), DataAccess(), options);
    }
    template <class F, std::same_as<DataAccess> Access>
    Node AddLoop(JobName name, detail::LoopCount count, detail::LoopGrain grain, F&& body, const Access& access,
                 JobOptions options = {}) {
        return AddLoop(name, std::move(count), grain, std::forward<F>(body), access, DataAccess(), options);
    }
    template <class F, std::same_as<DataAccess> Access>
    Node AddLoop(JobName name, detail::LoopCount count, detail::LoopGrain grain, F&& body, const Access& first,
                 const Access& second, JobOptions options = {}) {
        static_assert(std::is_invocable_v<std::decay_t<F>&, ParallelForRange>, "the body takes a ParallelForRange");
        SmallJobFunction node = MakeLoop(std::move(count), grain.Get(),
                                         SmallJobFunction(detail::ChunkCallableTag{}, std::forward<F>(body)));
        return AddNode(std::move(node), detail::LabelFor<F>(name, options), first, second);
    }

    // `after` starts once `before` has ended. Throws std::out_of_range for a node that is not there.
    void AddDependency(Node before, Node after);
    [[nodiscard]] size_t Size() const;
    // The graph in Graphviz's language. Each edge that follows from data is labelled with that data.
    [[nodiscard]] std::string ToDot() const;

    // Throws JobUsageError, naming the nodes, if there is a cycle. Run does this itself after a change.
    void Compile();
    // Also fails while the graph runs, and if memory was refused.
    JobResult<> TryCompile();

    // One job that ends when all the nodes have, to be released or detached like any other.
    [[nodiscard]] JobHandle Run(JobSystem& jobs, Prerequisites prerequisites = {}, JobName name = "Graph",
                                JobOptions options = {});

private:
    Node AddNode(SmallJobFunction function, detail::Label label, const DataAccess& first, const DataAccess& second);
    // Keeps the loop, and returns the callable of its node.
    SmallJobFunction MakeLoop(detail::LoopCount count, uint32_t grain, SmallJobFunction body);

    detail::GraphData* m_data = nullptr;  // made with the first node
    bool m_lacksMemory = false;
};

}  // namespace chika::jobs
