#pragma once

#include <chika/jobs/attached_thread.hpp>
#include <chika/jobs/job_desc.hpp>

#include <cstdint>

namespace chika::jobs::detail {

// No job is a Part: that is the kind of a call which runs on behalf of a job, and has a failure of its own.
enum class JobKind : uint8_t { Plain, Loop, Counter, Part };

// A job's options and the scheduler's notes about it, packed so that one test tells whether it can take a short path.
// Its routing is its target, its priority and the attached thread that it was sent to.
class Traits {
public:
    constexpr Traits() = default;
    constexpr explicit Traits(uint32_t bits) : m_bits(bits) {}
    constexpr explicit Traits(JobOptions options, JobKind kind = JobKind::Plain)
        : m_bits(Field(options.failurePolicy, kPolicyShift) | Field(kind, kKindShift) |
                 (options.detached ? kDetached : 0)) {
        const bool isBackground = options.thread == nullptr && options.target == JobTarget::Background;
        m_bits |= Field(isBackground && options.priority == kInheritPriority ? JobPriority::Low : options.priority,
                        kPriorityShift);
        m_bits |=
            options.thread != nullptr ? options.thread->m_number << kThreadShift : Field(options.target, kTargetShift);
    }

    [[nodiscard]] constexpr uint32_t Bits() const { return m_bits; }
    [[nodiscard]] constexpr JobTarget Target() const { return Get<JobTarget>(kTargetShift); }
    [[nodiscard]] constexpr JobPriority Priority() const { return Get<JobPriority>(kPriorityShift); }
    // The number of the attached thread that it was sent to, or 0.
    [[nodiscard]] constexpr uint32_t AttachedNumber() const { return (m_bits & kThread) >> kThreadShift; }
    [[nodiscard]] constexpr bool IsForOneThread() const {
        return Target() == JobTarget::MainThread || AttachedNumber() != 0;
    }
    [[nodiscard]] constexpr JobFailurePolicy Policy() const { return Get<JobFailurePolicy>(kPolicyShift); }
    [[nodiscard]] constexpr JobKind Kind() const { return Get<JobKind>(kKindShift); }
    [[nodiscard]] constexpr bool StartsDetached() const { return (m_bits & kDetached) != 0; }
    [[nodiscard]] constexpr bool HasParent() const { return (m_bits & kHasParent) != 0; }
    [[nodiscard]] constexpr bool HasDestructor() const { return (m_bits & kHasDestructor) != 0; }
    // A child that sees its parent's Cancel and holds it open, but whose outcome goes only to whoever waits for it.
    [[nodiscard]] constexpr bool IsQuietChild() const { return (m_bits & kQuietChild) != 0; }
    // It carries on its parent's work: it is a task's next step, or the loop of a graph's node.
    [[nodiscard]] constexpr bool IsContinuation() const { return (m_bits & kContinuation) != 0; }
    // It runs some of a graph's nodes, and its callable is an EndHook.
    [[nodiscard]] constexpr bool RunsNodes() const { return (m_bits & kNodes) != 0; }
    // The library made it, to carry out work that it had already accepted. It does not count against jobCapacity.
    [[nodiscard]] constexpr bool IsInternal() const { return (m_bits & (kQuietChild | kContinuation | kNodes)) != 0; }

    // Its name is not known to be tiny, so its cost is measured, and decides where and when it runs.
    [[nodiscard]] constexpr bool IsMeasured() const { return (m_bits & kMeasured) != 0; }
    // How many jobs this one stands for in the statistics' estimated times, or 0.
    [[nodiscard]] constexpr uint32_t Weight() const { return m_bits >> kWeightShift; }
    [[nodiscard]] constexpr bool IsTimed() const { return (m_bits & (kMeasured | kWeight)) != 0; }

    // A wait for this job, or for one that needs it, has lent it the waiter's priority.
    [[nodiscard]] constexpr bool IsPromoted() const { return (m_bits & (kPromoted | kPromotedHigh)) != 0; }
    // Its priority, or the one that it has been lent. Until then a Background job counts as Low.
    [[nodiscard]] constexpr JobPriority Urgency() const {
        if ((m_bits & kPromotedHigh) != 0) return JobPriority::High;
        if ((m_bits & kPromoted) != 0) return Priority() == JobPriority::High ? JobPriority::High : JobPriority::Normal;
        return Target() == JobTarget::Background ? JobPriority::Low : Priority();
    }
    // Among the jobs that must end before it can start, there may be one that is less urgent.
    [[nodiscard]] constexpr bool IsBehindLessUrgent() const { return (m_bits & kBehind) != 0; }

    // Any thread may run it, at Normal priority.
    [[nodiscard]] constexpr bool IsOrdinary() const { return (m_bits & kRouting) == kNormal; }
    [[nodiscard]] constexpr bool IsOrdinaryAndPlain() const { return (m_bits & (kRouting | kKind)) == kNormal; }
    [[nodiscard]] constexpr bool IsOrdinaryPart() const { return (m_bits & (kRouting | kKind)) == (kNormal | kKind); }
    [[nodiscard]] constexpr bool IsOrdinaryAndNotBehind() const { return (m_bits & (kRouting | kBehind)) == kNormal; }
    // Ordinary, and nothing more is to be decided about its queue.
    [[nodiscard]] constexpr bool GoesStraightToDeque() const {
        return (m_bits & (kRouting | kMeasured | kPromotedHigh)) == kNormal;
    }
    // Ordinary and plain, untimed, and with no parent to tell and nothing to destroy.
    [[nodiscard]] constexpr bool IsBare() const { return (m_bits & ~(kPolicy | kDetached)) == kNormal; }

    [[nodiscard]] constexpr bool HasRoutingOf(Traits other) const { return ((m_bits ^ other.m_bits) & kRouting) == 0; }

    [[nodiscard]] constexpr Traits InheritingFrom(Traits other) const {
        // kInheritPriority is all ones.
        return (m_bits & kPriority) == kPriority ? Traits(m_bits & (other.m_bits | ~kPriority)) : *this;
    }
    [[nodiscard]] constexpr Traits AsChildOf(Traits parent) const {
        return Traits(InheritingFrom(parent).m_bits | kHasParent | (parent.m_bits & (kPromoted | kPromotedHigh)));
    }
    [[nodiscard]] constexpr Traits WithDestructor() const { return Traits(m_bits | kHasDestructor); }
    [[nodiscard]] constexpr Traits AsDetached() const { return Traits(m_bits | kDetached); }
    [[nodiscard]] constexpr Traits AsQuietChild() const { return Traits(m_bits | kQuietChild); }
    [[nodiscard]] constexpr Traits AsContinuation() const { return Traits(m_bits | kContinuation); }
    [[nodiscard]] constexpr Traits RunningNodes() const { return Traits(m_bits | kNodes); }
    [[nodiscard]] constexpr Traits AsMeasured() const { return Traits(m_bits | kMeasured); }
    [[nodiscard]] constexpr Traits WithPolicy(JobFailurePolicy policy) const {
        return Traits((m_bits & ~kPolicy) | Field(policy, kPolicyShift));
    }
    // Only the routing is kept.
    [[nodiscard]] constexpr Traits RoutingAs(JobKind kind) const {
        return Traits((m_bits & kRouting) | Field(kind, kKindShift));
    }
    // Only where it runs is kept.
    [[nodiscard]] constexpr Traits WithInheritedPriority() const { return Traits((m_bits & kRouting) | kPriority); }
    [[nodiscard]] constexpr Traits WithWeight(uint32_t weight) const { return Traits(m_bits | weight << kWeightShift); }

    // The notes that other threads may add to a job's traits.
    static constexpr uint32_t kBehind = 1U << 15;
    static constexpr uint32_t kPromoted = 1U << 16;
    static constexpr uint32_t kPromotedHigh = 1U << 17;

private:
    static constexpr int kTargetShift = 0;
    static constexpr int kPriorityShift = 2;
    static constexpr int kPolicyShift = 4;
    static constexpr int kKindShift = 6;
    static constexpr int kThreadShift = 18;
    static constexpr int kWeightShift = 23;
    static constexpr uint32_t kPriority = 3U << kPriorityShift;
    static constexpr uint32_t kThread = 31U << kThreadShift;
    static constexpr uint32_t kRouting = 3U << kTargetShift | kPriority | kThread;
    static constexpr uint32_t kPolicy = 3U << kPolicyShift;
    static constexpr uint32_t kKind = 3U << kKindShift;
    static constexpr uint32_t kDetached = 1U << 8;
    static constexpr uint32_t kHasParent = 1U << 9;
    static constexpr uint32_t kHasDestructor = 1U << 10;
    static constexpr uint32_t kQuietChild = 1U << 11;
    static constexpr uint32_t kContinuation = 1U << 12;
    static constexpr uint32_t kNodes = 1U << 13;
    static constexpr uint32_t kMeasured = 1U << 14;
    static constexpr uint32_t kWeight = ~0U << kWeightShift;
    static constexpr uint32_t kNormal = static_cast<uint32_t>(JobPriority::Normal) << kPriorityShift;

    template <class Enum>
    static constexpr uint32_t Field(Enum value, int shift) {
        return (static_cast<uint32_t>(value) & 3) << shift;
    }
    template <class Enum>
    [[nodiscard]] constexpr Enum Get(int shift) const {
        return static_cast<Enum>(m_bits >> shift & 3);
    }

    uint32_t m_bits = kNormal;
};

// All that is said of a job but its callable, in one register.
struct Label {
    Traits traits;
    uint32_t name = 0;
};

}  // namespace chika::jobs::detail
