// A Scheduler is a class that gives one library's own way to run each shape. PeerEngine and MicroOn are written on it.
//
// A `body` is called as body(task), from any thread, and outlives its tasks. Everything but Detach returns when its
// tasks have ended, and may be called from a task.
//
//     Scheduler(threads, ownThreads)   threads that run tasks, the main one included; and the program's other threads
//     Host(detaches, measure)          calls `measure` where the rest is quickest; says if it will call Detach
//     FromOwnThread(function)          lets one of those other threads call the rest, from inside `function`
//     Spawn(count, body)               a task each, submitted one by one, each just after body.Submitting(task)
//     SpawnFrom(outside, count, body)  the same, submitted by outside threads
//     Loop(chunks, even, body)         the library's parallel loop; `even` if all chunks cost the same
//     AutoLoop(count, even, body)      the same over items, as body(begin, end) in ranges that the library chooses
//     Root(function)                   calls a function that forks
//     Fork(spawned, inPlace)           calls both
//     Invoke(first, second)            the same, only if the library has a second way
//     RunGraph(graph, body)            builds, runs and frees a graph
//     Prebuild(graph, body)            returns a function that runs it
//     Detach(body, task)               starts a task that FinishDetached() waits for
#pragma once

#include <cstdint>
#include <functional>

#include "engines/outside_threads.hpp"
#include "engines/registry.hpp"
#include "micro/micro_on.hpp"
#include "work/task_graph.hpp"

namespace chika::bench {

template <class Scheduler>
std::unique_ptr<Micro> MakeMicro(const ShapeTasks& tasks, uint32_t threads) {
    return std::make_unique<MicroOn<Scheduler>>(tasks, threads);
}

}  // namespace chika::bench
