// usage: jobs_model_check MODEL [FUNCTION OPERATION]
// Runs the scheduler's own protocol classes under Relacy, which explores schedules and the reorderings that C++ allows.
// With FUNCTION and OPERATION, that operation becomes relaxed, and the check succeeds only if Relacy then finds a
// fault.
#include "features/parking_lock.hpp"
#include "queues/leases.hpp"
#include "queues/offered_parts.hpp"
#include "queues/sleepers.hpp"
#include "queues/work_deque.hpp"
#include "storage/chunk_span.hpp"
#include "storage/end_word.hpp"
#include "storage/ref_count.hpp"
#include "storage/start_word.hpp"

#include <array>
#include <iostream>

#include "model_sync.hpp"

namespace chika::jobs::model {
namespace {

using detail::EndState;
using detail::kRelaxed;
using detail::StartState;

// A deque of a few cells whose positions are about to wrap.
template <size_t kCells>
struct SmallDeque {
    SmallDeque() {
        for (auto& cell : cells) cell.store(0, kRelaxed);
    }

    std::array<Atomic<uint64_t>, kCells> cells;
    detail::BasicWorkDeque<Sync> deque{cells, UINT32_MAX - 1};
};

// Every entry is handed out at least once, and whoever gets it sees what was written before the push.
struct Deque : rl::test_suite<Deque, 3>, SmallDeque<4> {
    static constexpr uint64_t kEntries = 7;
    std::array<rl::var<uint64_t>, kEntries + 1> payload;
    std::array<bool, kEntries + 1> taken{};

    void Take(uint64_t entry) {
        if (entry == 0) return;
        RL_ASSERT(payload[entry]($) == entry);
        taken[entry] = true;
    }

    void thread(unsigned index) {
        if (index != 0) {
            std::array<uint64_t, 2> batch{};
            for (int visit = 0; visit < 2; ++visit) {
                for (const uint64_t entry : std::span(batch).first(deque.Steal(batch))) Take(entry);
            }
            return;
        }
        for (uint64_t entry = 1; entry <= kEntries; ++entry) {
            payload[entry]($) = entry;
            while (!(entry == 2 ? deque.PushBatch({&entry, 1}) : deque.Push(entry))) Take(deque.Pop());
            if (rl::rand(3) == 0) Take(deque.Pop());
        }
        while (const uint64_t entry = deque.Pop()) Take(entry);
    }

    void after() {
        for (uint64_t entry = 1; entry <= kEntries; ++entry) RL_ASSERT(taken[entry]);
    }
};

// Two workers get two jobs, and each keeps the first that it finds for good. So a lost wake-up is a deadlock.
struct SleepAndWake : rl::test_suite<SleepAndWake, 3>, SmallDeque<2> {
    detail::BasicSleepers<Sync, 3> sleepers{3};
    std::array<Signal, 3> signals;

    void thread(unsigned index) {
        if (index == 0) {
            for (const uint64_t entry : {1, 2}) {
                RL_ASSERT(deque.Push(entry));
                sleepers.Notify();
            }
            return;
        }
        bool isSearcher = sleepers.AnyAsleep();
        if (isSearcher) sleepers.StartSearching();
        const auto block = [&] {
            signals[index].Wait();
            return true;
        };
        const auto hasWork = [&] { return !deque.IsEmpty(); };
        for (uint64_t entry = 0; deque.Steal({&entry, 1}) == 0; isSearcher = true) {
            sleepers.Sleep(index, signals[index], isSearcher, hasWork, block);
        }
        if (isSearcher) sleepers.StopSearching(hasWork);
    }
};

struct Job {
    static constexpr uint32_t kGeneration = 5;

    Job() { end.Reset(EndState::Open(kGeneration, false)); }

    detail::BasicEndWord<Sync> end;
    rl::var<int> output;
};

// A dependent is linked to two prerequisites while they end. It starts once, after both, and sees what they wrote.
struct ScheduleAfter : rl::test_suite<ScheduleAfter, 3> {
    std::array<Job, 2> prerequisites;
    std::array<rl::var<uint32_t>, 2> edgeNext;
    detail::BasicStartWord<Sync> dependent;
    rl::var<int> callable;
    int starts = 0;

    void CountOff(uint32_t count) {
        StartState seen(0);
        if (!dependent.CountOff(1, count, WaitResult::Completed, seen)) return;
        RL_ASSERT(dependent.Replace(seen, StartState::Started(1)));
        RL_ASSERT(callable($) + prerequisites[0].output($) + prerequisites[1].output($) == 3);
        ++starts;
    }

    void thread(unsigned index) {
        if (index < 2) {
            prerequisites[index].output($) = 1;
            const uint32_t edge = prerequisites[index].end.Close(WaitResult::Completed).FirstEdge();
            if (edge == 0) return;
            RL_ASSERT(edgeNext[edge - 1]($) == 0U);
            CountOff(1);
            return;
        }
        callable($) = 1;
        dependent.Publish(StartState::Created(1, 2));
        uint32_t met = 0;
        for (uint32_t i = 0; i < 2; ++i) {
            EndState seen = prerequisites[i].end.Load();
            if (prerequisites[i].end.Link(Job::kGeneration, i + 1, [&](uint32_t next) { edgeNext[i]($) = next; }, seen))
                continue;
            RL_ASSERT(seen.HasEnded(Job::kGeneration));
            ++met;
        }
        if (met != 0) CountOff(met);
    }

    void after() const { RL_ASSERT(starts == 1); }
};

// Detach and Release race the end, and each other. The slot is reused once, after the job is over.
struct Detach : rl::test_suite<Detach, 3> {
    Job job;
    int reuses = 0;

    void Reuse() {
        job.output($) = 0;
        job.end.Reset(EndState::Open(Job::kGeneration + 1, false));
        ++reuses;
    }

    void thread(unsigned index) {
        EndState seen(0);
        if (index == 0) {
            job.output($) = 1;
            if (job.end.Close(WaitResult::Completed).IsDetached()) Reuse();
        } else if (index == 1) {
            if (job.end.Detach(Job::kGeneration, seen) == detail::BasicEndWord<Sync>::DetachResult::Freed) Reuse();
        } else if (job.end.Release(Job::kGeneration, seen)) {
            Reuse();
        }
    }

    void after() const {
        RL_ASSERT(reuses == 1);
        RL_ASSERT(job.end.Load() == EndState::Open(Job::kGeneration + 1, false));
    }
};

// A child is added while its parent's callable returns. The parent ends once, and after the child if that was taken.
struct Seal : rl::test_suite<Seal, 3> {
    Job parent;
    detail::BasicRefCount<Sync> family;
    rl::var<int> childOutput;
    bool hasChild = false;
    int ends = 0;

    void before() {
        family.Reset(Job::kGeneration);
        childOutput($) = 0;
    }

    void End() {
        ++ends;
        parent.end.Close(WaitResult::Completed);
    }

    void thread(unsigned index) {
        if (index == 0) {
            parent.output($) = 1;
            if (parent.end.Seal() || family.Leave()) End();
        } else if (index == 1) {
            if (!family.TryJoin(Job::kGeneration) || !parent.end.AdmitChildren(Job::kGeneration)) return;
            hasChild = true;
            childOutput($) = 1;
            if (family.Leave()) End();
        } else if (parent.end.Load().HasEnded(Job::kGeneration)) {
            RL_ASSERT(parent.output($) == 1 && childOutput($) == (hasChild ? 1 : 0));
        }
    }

    void after() const { RL_ASSERT(ends == 1); }
};

// RefCount are taken in bulk, passed to children and repaid together. The last to leave sees all outputs and the worst
// outcome, and one who comes too late revives nothing.
struct RefCount : rl::test_suite<RefCount, 3> {
    detail::BasicRefCount<Sync> family;
    std::array<rl::var<int>, 3> outputs;
    int ends = 0;

    void before() {
        family.Reset(1);
        family.Join(3);
        for (auto& output : outputs) output($) = 0;
    }

    void Leave(unsigned index, uint32_t count) {
        outputs[index]($) = 1;
        const std::optional<WaitResult> worst = family.Leave(count);
        if (!worst) return;
        RL_ASSERT(*worst == WaitResult::Failed && outputs[0]($) + outputs[1]($) + outputs[2]($) >= 2);
        ++ends;
        family.Reset(2);
    }

    void thread(unsigned index) {
        if (index == 1) family.Report(WaitResult::Failed);
        if (index != 2 || family.TryJoin(1)) Leave(index, index == 0 ? 3 : 1);
    }

    void after() const { RL_ASSERT(ends == 1); }
};

// An owner takes batches and puts one back, while two thieves split its range. Each chunk runs once, and the range is
// reused only when nobody is reading it.
struct SplitLoop : rl::test_suite<SplitLoop, 3> {
    static constexpr uint32_t kChunks = 7;
    detail::BasicRefCount<Sync> pins;
    detail::BasicChunkSpan<Sync> span;
    rl::var<int> grain;
    std::array<int, kChunks> runs{};

    void before() { pins.Reset(0); }

    void Unpin() {
        if (pins.Leave()) grain($) = 0;
    }

    void thread(unsigned index) {
        if (index != 0) {
            if (!pins.TryJoin(1)) return;
            RL_ASSERT(grain($) == 4);
            uint32_t left = 0;
            for (detail::Span half = span.SplitOff(left); half.Size() != 0;) ++runs[half.next++];
            Unpin();
            return;
        }
        grain($) = 4;
        span.Refill({0, kChunks});
        pins.Reset(1);
        for (detail::Span seen = span.Load(); seen.Size() != 0; seen = span.Load()) {
            const uint32_t count = seen.Size() > 1 ? 2 : 1;
            if (!span.TryTakeFront(seen, count)) continue;
            ++runs[seen.next];
            if (count == 2 && rl::rand(2) == 0) {
                span.PutBack(1);
            } else if (count == 2) {
                ++runs[seen.next + 1];
            }
        }
        Unpin();
    }

    void after() {
        for (const int count : runs) RL_ASSERT(count == 1);
    }
};

// Two thieves race the owner for nested offers. Each part runs once, and a thief sees what it was offered with.
struct Offers : rl::test_suite<Offers, 3> {
    struct Part {
        rl::var<int> input;
        int runs = 0;
    };
    detail::BasicOfferedParts<Sync, Part> offers;
    std::array<Part, 3> parts;

    void Offer(uint32_t top, Part& part) {
        part.input($) = 1;
        offers.Offer(top, part);
    }

    void thread(unsigned index) {
        if (index != 0) {
            if (Part* part = offers.TakeOldest()) {
                RL_ASSERT(part->input($) == 1);
                ++part->runs;
            }
            return;
        }
        Offer(0, parts[0]);
        for (Part& inner : std::span(parts).subspan(1)) {
            Offer(1, inner);
            if (offers.TakeBack(1)) ++inner.runs;
        }
        if (offers.TakeBack(0)) ++parts[0].runs;
    }

    void after() {
        for (const Part& part : parts) RL_ASSERT(part.runs == 1);
    }
};

// Two outside threads share one lease while the main thread closes the runtime. None uses it with another, or after.
struct Leases : rl::test_suite<Leases, 3> {
    detail::BasicLeases<Sync, 1> leases;
    Atomic<bool> isOpen;
    rl::var<int> runtime;

    void before() {
        isOpen.store(true, kRelaxed);
        runtime($) = 1;
    }

    void thread(unsigned index) {
        if (index == 0) {
            isOpen.store(false, detail::kSeqCst);
            leases.AwaitHolders();
            runtime($) = 0;
            return;
        }
        const uint32_t lease = leases.Take(0);
        if (isOpen.load(detail::kSeqCst)) RL_ASSERT(runtime($)++ != 0);
        leases.Return(lease);
    }
};

// A call is under way, and offers two more parts. One worker was asleep before the call began, and so sleeps with no
// time limit. The other is searching, and finds the first part. Each keeps what it finds for good, so a lost wake-up is
// a deadlock.
struct OffersAndSleep : rl::test_suite<OffersAndSleep, 3> {
    struct Part {};
    detail::BasicOfferedParts<Sync, Part> offers;
    detail::BasicSleepers<Sync, 3> sleepers{3};
    std::array<Part, 2> parts;
    std::array<Signal, 3> signals;
    Signal isAsleep;

    void before() { sleepers.StartSearching(); }

    void thread(unsigned index) {
        if (index == 0) {
            isAsleep.Wait();
            for (const uint32_t top : {0, 1}) {
                offers.Offer(top, parts[top]);
                if (offers.ConfirmIfAnyAsleep(sleepers)) sleepers.Notify();
            }
            return;
        }
        bool isFirstSleep = index == 2;
        const auto hasWork = [&] { return offers.Size() != 0; };
        const auto block = [&] {
            if (offers.AnyOpen()) return false;  // it only naps
            if (std::exchange(isFirstSleep, false)) isAsleep.Post();
            signals[index].Wait();
            return true;
        };
        for (bool isSearcher = index == 1; offers.TakeOldest() == nullptr; isSearcher = true) {
            sleepers.Sleep(index, signals[index], isSearcher, hasWork, block);
            rl::yield(1, $);
        }
        sleepers.StopSearching(hasWork);
    }
};

// Three threads take a JobMutex twice each, and two of them count as one group. It excludes, and no waiter is left.
struct ParkingLock : rl::test_suite<ParkingLock, 3> {
    struct Node {
        unsigned group;
        Signal* signal;
        Node* nextGroup = nullptr;
        Node* next = nullptr;
        Node* last = nullptr;
        // Reading another thread's node shows whether the list's lock orders it.
        rl::var<int> written{1};

        [[nodiscard]] bool IsInGroupOf(const Node& other) const {
            return other.written($) == 1 && group == other.group;
        }
    };
    detail::BasicParkingLock<Sync, Node> lock;
    std::array<Signal, 3> signals;
    rl::var<int> total{0};

    void thread(unsigned index) {
        for (int time = 0; time < 2; ++time) {
            while (!lock.TryLock()) {
                Node node{index / 2, &signals[index]};
                if (lock.Enqueue(node)) signals[index].Wait();
            }
            ++total($);
            lock.Unlock([](const Node& node) {
                RL_ASSERT(node.written($) == 1);
                node.signal->Post();
            });
        }
    }

    void after() { RL_ASSERT(total($) == 6); }
};

template <class Model>
int Check(bool expectFault) {
    std::ostream nowhere(nullptr);
    rl::test_params parameters;
    parameters.iteration_count = 200'000;
    parameters.progress_stream = &nowhere;
    if (expectFault) parameters.output_stream = &nowhere;
    const bool faulted = !rl::simulate<Model>(parameters);
    std::cout << rl::test_result_str(parameters.test_result) << " at schedule " << parameters.stop_iteration << '\n';
    return faulted == expectFault ? 0 : 1;
}

}  // namespace
}  // namespace chika::jobs::model

int main(int argc, char** argv) {
    using namespace chika::jobs::model;
    const std::string_view model = argc > 1 ? argv[1] : "";
    const bool weakened = argc == 4;
    if (weakened) g_weakening = {argv[2], argv[3]};
    if (model == "Deque") return Check<Deque>(weakened);
    if (model == "SleepAndWake") return Check<SleepAndWake>(weakened);
    if (model == "ScheduleAfter") return Check<ScheduleAfter>(weakened);
    if (model == "Detach") return Check<Detach>(weakened);
    if (model == "Seal") return Check<Seal>(weakened);
    if (model == "RefCount") return Check<RefCount>(weakened);
    if (model == "SplitLoop") return Check<SplitLoop>(weakened);
    if (model == "Offers") return Check<Offers>(weakened);
    if (model == "OffersAndSleep") return Check<OffersAndSleep>(weakened);
    if (model == "ParkingLock") return Check<ParkingLock>(weakened);
    if (model == "Leases") return Check<Leases>(weakened);
    std::cerr << "usage: jobs_model_check MODEL [FUNCTION OPERATION]\n";
    return 2;
}
