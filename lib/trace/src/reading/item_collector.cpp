#include "reading/item_collector.hpp"

#include <bit>
#include <cmath>

namespace chika::trace::detail {
namespace {

// One byte of a SubmitValue.
template <class Enum>
Enum EnumAt(uint64_t value, int byte, Enum last, Enum otherwise) {
    const uint64_t number = value >> 8 * byte & 0xff;
    return number <= static_cast<uint64_t>(last) ? static_cast<Enum>(number) : otherwise;
}

void CollectJobSlice(Trace& trace, const Item& item, Slice& slice) {
    if (slice.job == kNone) return;
    trace.jobs[slice.job].name = slice.name;
    slice.neverRan = item.kind == Item::Kind::NeverRan;
    if (slice.neverRan || item.value == 0 || item.value > kNone) return;
    slice.chunk = static_cast<uint32_t>(item.value - 1);
    slice.count = static_cast<uint32_t>(std::clamp<uint64_t>(item.count, 1, kNone));
    trace.jobs[slice.job].kind = JobKind::Loop;
}

}  // namespace

Slice CollectSlice(Draft& draft, const Item& item, ThreadIndex thread) {
    Slice slice{.startNs = draft.Keep(item.startNs), .name = item.name, .thread = thread, .job = item.job};
    slice.endNs = item.endNs == kNoTime ? kNoTime : draft.Keep(item.endNs);
    slice.parked = item.parked;
    slice.cutStart = item.cutStart;
    slice.cutEnd = item.cutEnd;
    switch (item.kind) {
        case Item::Kind::Wait: slice.kind = SliceKind::Wait; break;
        case Item::Kind::Sleep: slice.kind = SliceKind::Sleep; break;
        case Item::Kind::Scope:
            slice.kind = SliceKind::Scope;
            slice.destroysCaptures = item.job != kNone;
            break;
        case Item::Kind::LockWait:
            slice.kind = SliceKind::LockWait;
            slice.lock = static_cast<LockIndex>(item.value);
            break;
        case Item::Kind::Await:
            slice.kind = SliceKind::Await;
            if (item.resumesNs < 0)
                draft.trace.handOvers.push_back({item.startNs, item.value, item.name, thread, true});
            break;
        default: CollectJobSlice(draft.trace, item, slice);
    }
    if (item.resumesNs >= 0 && item.resumesNs < item.startNs)
        draft.resumptions.push_back({thread, item.startNs, draft.Keep(item.resumesNs)});
    return slice;
}

void CollectInstant(Draft& draft, const Item& item, ThreadIndex thread) {
    using Kind = Item::Kind;
    Trace& trace = draft.trace;
    const int64_t timeNs = draft.Keep(item.startNs);
    const auto index = static_cast<uint32_t>(item.value);
    switch (item.kind) {
        case Kind::Enqueue:
            trace.jobs[item.job].readyNs = timeNs;
            trace.jobs[item.job].readyThread = thread;
            trace.jobs[item.job].submitUnknown = item.cutStart;
            trace.jobs[item.job].queue = EnumAt(item.value, 0, JobQueue::AttachedThread, JobQueue::Unknown);
            return;
        case Kind::Steal: return trace.steals.push_back({timeNs, item.job, thread, index});
        case Kind::Fail:
            trace.jobs[item.job].outcome = JobOutcome::Failed;
            if (index != 0) trace.errors[item.job] = index;
            return;
        case Kind::Cancel: trace.jobs[item.job].outcome = JobOutcome::Cancelled; return;
        case Kind::CountDown: return trace.signals.push_back({timeNs, item.job, thread});
        case Kind::Frame:
        case Kind::FrameEnd:
            (item.kind == Kind::Frame ? trace.frameMarks : trace.frameEnds).push_back(timeNs);
            if (item.kind == Kind::Frame && item.value != 0) trace.frameNumbers[timeNs] = item.value - 1;
            trace.frameThread = thread;
            return;
        case Kind::Blocked:
        case Kind::Preempted:
            return trace.threads[thread].offCpu.push_back(
                {{draft.Keep(timeNs - static_cast<int64_t>(item.value)), timeNs},
                 item.kind == Kind::Blocked ? CpuState::Blocked : CpuState::Preempted});
        case Kind::Plot:
            if (const auto value = std::bit_cast<double>(item.value); std::isfinite(value))
                trace.plots[item.name].push_back({timeNs, value});
            return;
        case Kind::Note: return trace.notes.push_back({timeNs, thread, index});
        case Kind::Read:
        case Kind::Write:
            return trace.accesses.push_back({timeNs, item.count == 0 ? 0 : item.value,
                                             item.count == 0 ? UINT64_MAX : item.value + item.count, item.name, thread,
                                             item.kind == Kind::Write});
        case Kind::LockAcquire:
        case Kind::LockRelease:
            return draft.lockEvents.push_back({timeNs, index, thread, item.kind == Kind::LockAcquire});
        case Kind::HandOver: return trace.handOvers.push_back({timeNs, item.value, item.name, thread, false});
        default: return;
    }
}

void DescribeJob(Draft& draft, JobIndex index, const JobDescription& description) {
    Job& job = draft.trace.jobs[index];
    if (description.parent != kNone) job.parent = description.parent;
    if (description.scheduledBy != kNone) job.scheduledBy = description.scheduledBy;
    if (description.submitNs != kNoTime) {
        job.submitNs = draft.Keep(description.submitNs);
        job.submitThread = description.submitThread;
    }
    // With JSON, every event about a job comes through here, and a field that an event omits has its default value. A
    // default must therefore not overwrite what an earlier event has set.
    const uint64_t value = description.submitValue;
    const auto setUnlessUsual = [&](auto& field, int byte, auto last, auto usual) {
        if (const auto given = EnumAt(value, byte, last, usual); given != usual) field = given;
    };
    setUnlessUsual(job.kind, 1, JobKind::Counter, JobKind::Plain);
    setUnlessUsual(job.target, 2, JobTarget::AttachedThread, JobTarget::AnyWorker);
    setUnlessUsual(job.priority, 3, JobPriority::Low, JobPriority::Normal);
    job.hasAutoGrain |= (value & profiler::detail::kHasAutoGrain) != 0;
    job.isGraphNode |= (value & profiler::detail::kIsGraphNode) != 0;
    job.isFork |= (value & profiler::detail::kIsFork) != 0;
}

}  // namespace chika::trace::detail
