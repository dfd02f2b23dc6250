// A Scheduler is an adapter class that runs each shape in one library's idiomatic way. PeerEngine and MicroOn take it
// as a template parameter.
//
// A `body` is called as body(task), from any thread, and outlives its tasks. Everything but Detach returns when its
// tasks have ended, and may be called from a task.
//
//     Scheduler(threads, ownThreads)   `threads` run tasks and include the main one; `ownThreads` are the program's
//     Host(detaches, measure)          works like Engine::Host; `detaches` says whether `measure` will call Detach
//     FromOwnThread(function)          lets one of `ownThreads` call the functions below, from inside `function`
//     Spawn(count, body)               submits `count` tasks one by one, calling body.Submitting(task) before each
//     SpawnFrom(outside, count, body)  the same, submitted by outside threads
//     Loop(chunks, even, body)         the library's parallel loop; `even` if all chunks cost the same
//     AutoLoop(count, even, body)      the same over items, as body(begin, end) in ranges that the library chooses
//     Root(function)                   calls a function that forks
//     Fork(spawned, inPlace)           spawns the first function as a task, and calls the second on this thread
//     Invoke(first, second)            optional: the library's parallel invoke, if that differs from Fork
//     RunGraph(graph, body)            builds, runs and frees a graph
//     Prebuild(graph, body)            builds a graph, and returns a function that runs it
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
