#include "core/runtime.hpp"

#include <chika/profiler/detail/recorder.hpp>

#include "core/parking.hpp"
#include "core/push_entry.hpp"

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

}  // namespace

Context::Context(Runtime& owner, uint32_t number, Role kind)
    : runtime(owner),
      capturing(profiler::detail::CaptureFlag()),
      index(number),
      role(kind),
      nextVictim(number + 1),
      pacer(owner.ticksPerMicrosecond),
      deque({&owner.dequeCells[size_t{number} * owner.tuning.dequeCapacity], owner.tuning.dequeCapacity},
            owner.tuning.firstQueuePosition) {
    const bool servesWorkerLanes = role == Role::Worker || owner.workerCount == 0;
    highLanes = servesWorkerLanes ? kHighLanes : uint32_t{kHighLane};
    normalLanes = servesWorkerLanes ? kOverflowLane | kWorkerLane : uint32_t{kOverflowLane};
    if (role == Role::Main) highLanes |= kMainHighLane | kMainLane;
}

Runtime::Runtime(JobSystemCreateInfo createInfo, Tuning testSettings, uint32_t firstGeneration)
    : workerCount(createInfo.workerCount),
      id(NextRuntimeId()),
      ticksPerMicrosecond(static_cast<uint64_t>(std::ceil(1000 / profiler::detail::NanosecondsPerTick()))),
      oversubscribed(workerCount >= platform::AllowedCpus().size()),
      settings(std::move(createInfo)),
      tuning(std::move(testSettings)),
      dequeCells(size_t{ContextCount(settings)} * tuning.dequeCapacity),
      edges(EndState::kEdgeLimit),
      // Each loop has a range, and a ring doubles when it is half full.
      ranges((1U << 21) + 4 * settings.jobCapacity),
      slots(settings.jobCapacity, ContextCount(settings), firstGeneration),
      lanes([this](Entry entry) { return IsStale(*this, entry); }),
      sleepers(1 + workerCount),
      stacks(settings, RunSpareStack) {
    for (uint32_t index = 0; index < ContextCount(settings); ++index) {
        const Role role = index == 0 ? Role::Main : index <= workerCount ? Role::Worker : Role::Outside;
        contexts.push_back(std::make_unique<Context>(*this, index, role));
    }
}

Runtime::~Runtime() {
    for (Slot& slot : slots.Used()) delete slot.failure;
}

uint64_t Runtime::Sum(Count count) const {
    uint64_t sum = 0;
    for (const auto& context : ContextsInUse()) sum += context->counts.Get(count);
    return sum;
}

}  // namespace chika::jobs::detail
