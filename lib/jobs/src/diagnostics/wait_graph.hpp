#pragma once

#include "worker/runtime.hpp"

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

namespace chika::jobs::detail {

// Who waits for whom. Any thread may take it while the system runs; jobs that move meanwhile may be missed.
class WaitGraph {
public:
    WaitGraph() = default;
    explicit WaitGraph(Runtime& runtime);

    // Returns false if HeldUp is sure to be empty.
    static bool MayBeBlocked(Runtime& runtime);

    // A line for each chain, from a thread or from a job that nothing waits for, down to its cause.
    [[nodiscard]] std::string Describe() const;
    // Changes with the graph, and is 0 if there is nothing to describe.
    [[nodiscard]] uint64_t Signature() const;
    // A value for each thread that waits, which changes whenever anything that the thread needs makes progress. There
    // is one more if jobs wait for each other in a cycle.
    [[nodiscard]] std::vector<uint64_t> HeldUp() const;

private:
    enum class Kind : uint8_t { Thread, Job, Counter, Lock, Elsewhere };
    enum class Link : uint8_t { WaitsFor, Needs, HasChild, IsHeldBy };

    struct Node {
        Kind kind;
        std::string name;
        uint64_t state = 0;        // changes when it makes progress
        std::string cause{};       // what to say of it if it waits for nothing
        uint64_t ownProgress = 0;  // of the threads that are running it
        bool isAwaited = false;
        std::vector<std::pair<Link, size_t>> links{};
    };
    class Writer;

    size_t Add(Node node);
    void Connect(size_t from, Link link, size_t to);
    void ConnectJobs(Entry from, Link link, Entry to);
    void AddJob(const Runtime& runtime, Slot& slot);
    void AddLinks(const Runtime& runtime, Entry job);
    void AddThreadWait(std::string thread, Entry awaited);
    void AddParked(const Runtime& runtime, const Context& context, const ParkedStack& parked);
    size_t AddLock(const Runtime& runtime, const LockInfo& lock);

    std::vector<Node> m_nodes;
    std::unordered_map<Entry, size_t> m_jobs;
    std::unordered_map<const LockInfo*, size_t> m_locks;
};

}  // namespace chika::jobs::detail
