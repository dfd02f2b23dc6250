#include "work/workload.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chika/profiler/lockable.hpp>
#include <mutex>
#include <utility>

#include "support/text.hpp"
#include "work/kernels.hpp"

namespace chika::bench {
namespace {

// The engine under test provides all ordering. The atomics only keep a faulty one from being undefined behaviour.
constexpr auto kRelaxed = std::memory_order_relaxed;

uint64_t AmountBefore(const Group& group, const Vertex& loop, uint32_t item) {
    if (item >= group.tasks) return group.totalAmount;
    if (!group.amountsBefore.empty()) return group.amountsBefore[item];
    return loop.amount * item + (uint64_t{loop.fraction} * item >> 32);
}

uint64_t NextWorkloadId() {
    static std::atomic<uint64_t> last = 0;
    return ++last;
}

}  // namespace

struct Workload::LaneTally {
    std::atomic<uint64_t> runs = 0;
    std::atomic<uint64_t> sum = 0;
    uint64_t groupToken = 0;

    void Add(uint64_t tasks, uint64_t token) {
        runs.store(runs.load(kRelaxed) + tasks, kRelaxed);
        sum.store(sum.load(kRelaxed) + token, kRelaxed);
    }
};

// One thread's tallies, padded at both ends to prevent false sharing.
struct alignas(64) Workload::Lane {
    static constexpr size_t kMargin = 128 / sizeof(LaneTally) + 1;

    explicit Lane(size_t count) : storage(count + 2 * kMargin), tallies(&storage[kMargin], count) {}

    std::vector<LaneTally> storage;
    std::span<LaneTally> tallies;
    Lane* next = nullptr;
};

// The same plain mutex on every engine. Its waits and holders show in a trace.
struct alignas(128) Workload::Lock : profiler::Lockable<std::mutex> {
    using Lockable::Lockable;
};

constinit thread_local Workload::OwnLane Workload::ownLane;

Workload::Workload(Plan plan) : m_plan(std::move(plan)), m_expected(WorkOutExpected(m_plan)), m_id(NextWorkloadId()) {
    AssignMailboxes();
    m_stepOfTally.resize(m_tallyCount);
    for (uint32_t step = 0; step < m_plan.steps.size(); ++step) m_stepOfTally[step] = step;
    for (const Vertex& vertex : m_plan.vertices) m_stepOfTally[vertex.tally] = vertex.step;
    for (const std::string& name : m_plan.locks) m_locks.push_back(std::make_unique<Lock>(name));
    for (const Kernel kernel : {Kernel::Memory, Kernel::Sleep}) {
        if (std::ranges::count(m_plan.vertices, kernel, &Vertex::kernel) > 0) PrepareKernel(kernel);
    }
}

Workload::~Workload() {
    for (Lane* lane = m_lanes; lane != nullptr;) delete std::exchange(lane, lane->next);
}

void Workload::AssignMailboxes() {
    m_addresses.resize(m_plan.vertices.size());
    const auto outlivesFrame = [&](const Vertex& vertex) { return m_plan.steps[vertex.step].settings.OutlivesFrame(); };
    const auto reserve = [&](uint32_t writer, bool isReadLate) {
        if (m_plan.vertices[writer].IsGroup()) return;
        m_addresses[writer].first = 0;
        if (isReadLate || outlivesFrame(m_plan.vertices[writer])) m_addresses[writer].stride = 1;
    };
    for (const Vertex& reader : m_plan.vertices) {
        for (const uint32_t prerequisite : m_plan.PrerequisitesOf(reader)) reserve(prerequisite, outlivesFrame(reader));
    }
    for (const PlanStep& step : m_plan.steps) {
        for (const uint32_t prerequisite : step.previousEnds) reserve(prerequisite, true);
    }
    uint32_t count = 0;
    for (Address& address : m_addresses) {
        if (address.first == Address::kNone) continue;
        address.first = count;
        count += address.stride == 0 ? 1 : m_plan.frames;
    }
    m_mailboxes = std::vector<Mailbox>(count);
}

Workload::Lane& Workload::AddLane() {
    auto* lane = new Lane(m_expected.tallies.size());
    lane->next = m_lanes;
    while (!m_lanes.compare_exchange_weak(lane->next, lane)) continue;
    return *lane;
}

WORK_NOINLINE void Workload::MeetThread(const Vertex& vertex) {
    if (ownLane.workloadId != m_id) ownLane = {m_id, AddLane().tallies.data()};
    if (vertex.traits.target == Target::MainThread && !IsMainThread()) m_offMainThread = &vertex;
}

inline Workload::LaneTally& Workload::OwnTally(uint32_t frame, const Vertex& vertex) {
    if (ownLane.workloadId != m_id || vertex.traits.target == Target::MainThread) [[unlikely]]
        MeetThread(vertex);
    return ownLane.tallies[frame * m_tallyCount + vertex.tally];
}

[[gnu::always_inline]] inline uint64_t Workload::TokenOf(uint32_t frame, uint32_t vertex) const {
    const Address address = m_addresses[vertex];
    if (address.first == Address::kNone) [[unlikely]]
        return Total(frame, m_plan.vertices[vertex].tally).sum;
    const Mailbox& mailbox = m_mailboxes[address.first + frame * address.stride];
    return mailbox.stamp.load(kRelaxed) == m_firstStamp + frame ? mailbox.token.load(kRelaxed) : 0;
}

WORK_NOINLINE uint64_t Workload::ReadPreviousFrame(uint32_t frame, const Vertex& vertex) const {
    uint64_t input = 0;
    for (const uint32_t prerequisite : m_plan.PreviousPrerequisitesOf(vertex, frame)) {
        input += TokenOf(frame - 1, prerequisite);
    }
    return input;
}

inline uint64_t Workload::ReadInput(uint32_t frame, const Vertex& vertex) const {
    uint64_t input = vertex.followsPreviousFrame ? ReadPreviousFrame(frame, vertex) : 0;
    for (const uint32_t prerequisite : m_plan.PrerequisitesOf(vertex)) input += TokenOf(frame, prerequisite);
    return input;
}

WORK_NOINLINE void Workload::DoWorkLocked(const Vertex& vertex, uint64_t amount) {
    const std::lock_guard held(*m_locks[vertex.lock]);
    if (amount > 0) RunKernel(vertex.kernel, amount);
}

[[gnu::always_inline]] inline void Workload::DoWork(const Vertex& vertex, uint64_t amount) {
    if (vertex.lock != kNoLock) [[unlikely]] {
        DoWorkLocked(vertex, amount);
    } else if (amount > 0) {
        RunKernel(vertex.kernel, amount);
    }
}

[[gnu::always_inline]] inline void Workload::DoJob(uint32_t frame, uint32_t vertex) {
    const Vertex& job = m_plan.vertices[vertex];
    const uint64_t token = VertexToken(job, frame, ReadInput(frame, job));
    DoWork(job, job.amount);
    if (const Address address = m_addresses[vertex]; address.first != Address::kNone) {
        Mailbox& mailbox = m_mailboxes[address.first + frame * address.stride];
        mailbox.token.store(token, kRelaxed);
        mailbox.stamp.store(m_firstStamp + frame, kRelaxed);
    }
    OwnTally(frame, job).Add(job.kind == VertexKind::Job, token);
    if (job.traits.fail) [[unlikely]]
        throw PlannedFailure();
}

[[gnu::always_inline]] inline void Workload::DoTask(uint32_t frame, uint32_t vertex, uint32_t task) {
    const Vertex& group = m_plan.vertices[vertex];
    LaneTally& tally = OwnTally(frame, group);
    if (tally.runs.load(kRelaxed) == 0 || task >= group.plainTasks) [[unlikely]] {
        RunAnyTask(frame, group, task, tally);
        return;
    }
    if (const uint64_t amount = group.AmountOf(task); amount > 0) RunKernel(group.kernel, amount);
    tally.Add(1, TaskToken(tally.groupToken, task));
}

void Workload::RunJob(uint32_t frame, uint32_t vertex) {
    m_observer == nullptr ? DoJob(frame, vertex) : RunObserved(frame, vertex, 0);
}

void Workload::RunTask(uint32_t frame, uint32_t vertex, uint32_t task) {
    m_observer == nullptr ? DoTask(frame, vertex, task) : RunObserved(frame, vertex, task);
}

void Workload::RunItems(uint32_t frame, uint32_t vertex, uint32_t begin, uint32_t end) {
    if (begin == end) return;
    if (m_observer != nullptr) m_observer->OnStart(frame, vertex, begin);
    const Vertex& loop = m_plan.vertices[vertex];
    const Group& group = m_plan.GroupOf(loop);
    LaneTally& tally = OwnTally(frame, loop);
    if (tally.runs.load(kRelaxed) == 0) tally.groupToken = VertexToken(loop, frame, ReadInput(frame, loop));

    DoWork(loop, AmountBefore(group, loop, end) - AmountBefore(group, loop, begin));
    const uint32_t first = LeavesOnlyLastToken(loop) ? std::min(end, group.tasks - 1) : begin;
    tally.Add(end - first, RangeToken(tally.groupToken, first, end));
    if (m_observer != nullptr) m_observer->OnEnd(frame, vertex, begin, end - begin);
    if (end == group.tasks && loop.traits.fail) throw PlannedFailure();
}

void Workload::RunWithoutTasks(uint32_t frame) {
    const KernelAmounts& amounts = m_expected.amounts[frame];
    for (size_t kernel = 0; kernel < amounts.size(); ++kernel) {
        if (amounts[kernel] > 0) RunKernel(static_cast<Kernel>(kernel), static_cast<uint64_t>(amounts[kernel]));
    }
    if (ownLane.workloadId != m_id) ownLane = {m_id, AddLane().tallies.data()};
    for (size_t i = frame * m_tallyCount; i < (frame + 1) * m_tallyCount; ++i) {
        ownLane.tallies[i].Add(m_expected.tallies[i].runs, m_expected.tallies[i].sum);
    }
}

WORK_NOINLINE void Workload::RunObserved(uint32_t frame, uint32_t vertex, uint32_t task) {
    m_observer->OnStart(frame, vertex, task);
    try {
        m_plan.vertices[vertex].IsGroup() ? DoTask(frame, vertex, task) : DoJob(frame, vertex);
    } catch (const PlannedFailure&) {
        m_observer->OnEnd(frame, vertex, task, 1);
        throw;
    }
    m_observer->OnEnd(frame, vertex, task, 1);
}

WORK_NOINLINE void Workload::RunAnyTask(uint32_t frame, const Vertex& group, uint32_t task, LaneTally& tally) {
    // If any of this thread's tasks started too early, then its first one did. Only that one needs to read the
    // prerequisites' tokens.
    if (tally.runs.load(kRelaxed) == 0) tally.groupToken = VertexToken(group, frame, ReadInput(frame, group));

    const Group& sizes = m_plan.GroupOf(group);
    const bool last = task + 1 >= sizes.tasks;
    DoWork(group, last ? sizes.lastAmount : sizes.amounts.empty() ? group.AmountOf(task) : sizes.amounts[task]);
    if (last || !LeavesOnlyLastToken(group)) tally.Add(1, TaskToken(tally.groupToken, task));
    if (last && group.traits.fail) throw PlannedFailure();
}

void Workload::BeginRepetition() {
    m_firstStamp += m_plan.frames;
    for (Lane* lane = m_lanes; lane != nullptr; lane = lane->next) {
        for (LaneTally& tally : lane->tallies) {
            tally.runs.store(0, kRelaxed);
            tally.sum.store(0, kRelaxed);
        }
    }
}

void Workload::BeginFrame(uint32_t frame) {
    if (m_observer != nullptr) m_observer->OnFrameBegin(frame);
}

void Workload::EndFrame(uint32_t frame) {
    if (m_observer != nullptr) m_observer->OnFrameEnd(frame);
}

WORK_NOINLINE Tally Workload::Total(uint32_t frame, uint32_t tally) const {
    Tally total;
    for (const Lane* lane = m_lanes; lane != nullptr; lane = lane->next) {
        const LaneTally& share = lane->tallies[frame * m_tallyCount + tally];
        total.runs += share.runs.load(kRelaxed);
        total.sum += share.sum.load(kRelaxed);
    }
    return total;
}

void Workload::VerifyTally(uint32_t frame, uint32_t tally) const {
    const Tally found = Total(frame, tally);
    const Tally expected = m_expected.tallies[frame * m_tallyCount + tally];
    if (found == expected) return;
    const std::string fault =
        found.runs == expected.runs
            ? "a task started before its prerequisites had ended, or ran in place of another"
            : fmt::format("{} ran instead of {}", Counted(found.runs, "task"), FormatCount(expected.runs));
    throw VerificationError(
        fmt::format("in {} of frame {}, {}", m_plan.steps[m_stepOfTally[tally]].label, frame, fault));
}

void Workload::VerifyFrame(uint32_t frame) const {
    for (uint32_t tally = 0; tally < m_tallyCount; ++tally) {
        if (!m_plan.steps[m_stepOfTally[tally]].settings.OutlivesFrame()) VerifyTally(frame, tally);
    }
}

void Workload::VerifyRepetition() const {
    for (uint32_t frame = 0; frame < m_plan.frames; ++frame) {
        for (uint32_t tally = 0; tally < m_tallyCount; ++tally) VerifyTally(frame, tally);
    }
    if (const Vertex* vertex = m_offMainThread) {
        throw VerificationError(
            fmt::format("in {}, a main-thread task ran on another thread", m_plan.steps[vertex->step].label));
    }
}

KernelAmounts Workload::Amounts() const {
    KernelAmounts total{};
    for (const KernelAmounts& frame : m_expected.amounts)
        std::ranges::transform(total, frame, total.begin(), std::plus());
    return total;
}

WorkDone Workload::Done() const {
    uint64_t checksum = 0;
    for (const Lane* lane = m_lanes; lane != nullptr; lane = lane->next) {
        for (const LaneTally& tally : lane->tallies) checksum += tally.sum.load(kRelaxed);
    }
    WorkDone done = m_expected.work;
    done.checksum = fmt::format("{:016x}", checksum);
    return done;
}

}  // namespace chika::bench
