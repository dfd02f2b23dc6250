#include "core/runtime.hpp"

#include "core/parking.hpp"
#include "core/push_entry.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace chika::jobs::detail {
namespace {

uint64_t NextRuntimeId() {
    static std::atomic<uint64_t> last = 0;
    return ++last;
}

uint32_t ContextCount(const JobSystemCreateInfo& settings) {
    return 1 + settings.workerCount + kOutsideContexts;
}

bool AlwaysWatches(const JobSystemCreateInfo& settings) {
    return settings.observer != nullptr || settings.shuffleSeed != 0;
}

// A context's cells are those of its ordinary deque, then those of its two lesser ones.
size_t LesserCapacity(const Tuning& tuning) {
    return std::min(tuning.dequeCapacity, 4096U);
}

size_t CellsForEachContext(const Tuning& tuning) {
    return tuning.dequeCapacity + 2 * LesserCapacity(tuning);
}

// To be shuffled, every entry overflows into a lane.
std::span<WorkDeque::Cell> CellsFor(const Runtime& runtime, uint32_t context) {
    return {&runtime.dequeCells[context * CellsForEachContext(runtime.tuning)],
            runtime.settings.shuffleSeed != 0 ? 0 : runtime.tuning.dequeCapacity};
}

// With no workers these overflow too, since the main thread takes such jobs only from the lanes.
std::span<WorkDeque::Cell> LesserCellsFor(const Runtime& runtime, uint32_t context, size_t which) {
    const std::span<WorkDeque::Cell> ordinary = CellsFor(runtime, context);
    const size_t capacity = ordinary.empty() || runtime.workerCount == 0 ? 0 : LesserCapacity(runtime.tuning);
    return {ordinary.data() + ordinary.size() + which * capacity, capacity};
}

}  // namespace

Context::Context(Runtime& owner, uint32_t number, Role kind)
    : runtime(owner),
      capturing(profiler::detail::CaptureFlag()),
      index(number),
      role(kind),
      isAlwaysWatched(AlwaysWatches(owner.settings)),
      maySplitCalls(kind != Role::Outside && !owner.timesEveryJob),
      edges(owner.settings.allocator),
      ranges(owner.settings.allocator),
      nextVictim(number + 1),
      pacer(owner.ticksPerMicrosecond),
      shuffler(owner.settings.shuffleSeed, number + 1),
      crowds(owner.ticksPerMicrosecond, owner.workerCount),
      deque(CellsFor(owner, number), owner.tuning.firstQueuePosition),
      workerDeque(LesserCellsFor(owner, number, 0), owner.tuning.firstQueuePosition),
      lowDeque(LesserCellsFor(owner, number, 1), owner.tuning.firstQueuePosition) {
    const bool servesWorkerLanes = role == Role::Worker || owner.workerCount == 0;
    highLanes = servesWorkerLanes ? kHighLanes : uint32_t{kHighLane};
    normalLanes = servesWorkerLanes ? kOverflowLane | kWorkerLane : uint32_t{kOverflowLane};
    if (role == Role::Main) highLanes |= kMainHighLane | kMainLane;
}

Runtime::Runtime(JobSystemCreateInfo createInfo, const Tuning& testSettings, uint32_t firstGeneration)
    : workerCount(createInfo.workerCount),
      id(NextRuntimeId()),
      ticksPerMicrosecond(static_cast<uint64_t>(std::ceil(1000 / NanosecondsPerTick()))),
      oversubscribed(workerCount >= platform::AllowedCpuCount()),
      settings(std::move(createInfo)),
      tuning(testSettings),
      timesEveryJob(settings.measureTimes || AlwaysWatches(settings)),
      contexts(settings.allocator),
      dequeCells(size_t{ContextCount(settings)} * CellsForEachContext(tuning)),
      edges(EndState::kEdgeLimit, settings.allocator),
      // Each loop has a range, and a ring doubles when it is half full.
      ranges((1U << 21) + 4 * settings.jobCapacity, settings.allocator),
      slots(settings.jobCapacity, ContextCount(settings), firstGeneration),
      lanes([this](Entry entry) { return IsStale(*this, entry); }, {settings.shuffleSeed, 0},
            oversubscribed ? 1 : std::max(workerCount, 1U)),
      sleepers(1 + workerCount),
      lowTokens(settings.maxLowPriorityWorkers, workerCount),
      failures(slots),
      ancestry(slots),
      stacks(settings.stackSize, RunSpareStack),
      threads(settings.allocator) {}

bool Runtime::Allocate() {
    if (!dequeCells.IsMapped() || !edges.IsMapped() || !ranges.IsMapped() || !slots.IsMapped() ||
        !failures.IsMapped() || !ancestry.IsMapped() || !contexts.Reserve(ContextCount(settings)) ||
        !threads.Assign(workerCount)) {
        return false;
    }
    for (uint32_t index = 0; index < ContextCount(settings); ++index) {
        const Role role = index == 0 ? Role::Main : index <= workerCount ? Role::Worker : Role::Outside;
        Context& context = contexts.AddReserved(*this, index, role);
        // With a first block of ranges, a thread can join loops whatever is refused later.
        if (role != Role::Outside && context.ranges.Take(ranges).record == nullptr) return false;
    }
    return true;
}

uint64_t Runtime::Sum(Count count) const {
    uint64_t sum = 0;
    for (const Context& context : ContextsInUse()) sum += context.counts.Get(count);
    return sum;
}

uint64_t Runtime::Progress() const {
    uint64_t sum = 0;
    for (const Count count : {Count::Submitted, Count::Completed, Count::Failed, Count::Cancelled, Count::Chunks,
                              Count::Parks, Count::CountersOpened, Count::CountersClosed, Count::Nodes}) {
        sum += Sum(count);
    }
    return sum;
}

}  // namespace chika::jobs::detail
