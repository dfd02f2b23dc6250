#pragma once

#include <chika/jobs/job_desc.hpp>

#include <cstdint>

namespace chika::jobs::detail {

// No job is a Part: that is the kind of a call which runs on behalf of one, and has a failure of its own.
enum class JobKind : uint8_t { Plain, Loop, Counter, Part };

// A job's options, packed so that one test tells whether it can take a short path.
class Traits {
public:
    constexpr Traits() = default;
    constexpr explicit Traits(uint32_t bits) : m_bits(bits) {}
    constexpr explicit Traits(JobOptions options, JobKind kind = JobKind::Plain)
        : m_bits(Field(options.target, kTargetShift) | Field(options.priority, kPriorityShift) |
                 Field(options.failurePolicy, kPolicyShift) | Field(kind, kKindShift) |
                 (options.detached ? kDetached : 0)) {}

    [[nodiscard]] constexpr uint32_t Bits() const { return m_bits; }
    [[nodiscard]] constexpr JobTarget Target() const { return Get<JobTarget>(kTargetShift); }
    [[nodiscard]] constexpr JobPriority Priority() const { return Get<JobPriority>(kPriorityShift); }
    [[nodiscard]] constexpr JobFailurePolicy Policy() const { return Get<JobFailurePolicy>(kPolicyShift); }
    [[nodiscard]] constexpr JobKind Kind() const { return Get<JobKind>(kKindShift); }
    [[nodiscard]] constexpr bool StartsDetached() const { return (m_bits & kDetached) != 0; }
    [[nodiscard]] constexpr bool HasParent() const { return (m_bits & kHasParent) != 0; }
    [[nodiscard]] constexpr bool HasDestructor() const { return (m_bits & kHasDestructor) != 0; }
    // A child that sees its parent's Cancel and holds it open, but whose outcome goes only to whoever waits for it.
    [[nodiscard]] constexpr bool IsQuietChild() const { return (m_bits & kQuietChild) != 0; }
    // A task's next step.
    [[nodiscard]] constexpr bool IsResumption() const { return (m_bits & kResumption) != 0; }
    // It runs some of a graph's nodes, and its callable is an EndHook.
    [[nodiscard]] constexpr bool RunsNodes() const { return (m_bits & kNodes) != 0; }
    // The library made it, to carry out work that it had already accepted. It does not count against jobCapacity.
    [[nodiscard]] constexpr bool IsInternal() const { return (m_bits & (kQuietChild | kResumption | kNodes)) != 0; }
    // How many jobs this one stands for in the estimated times; 0 if it is not timed.
    [[nodiscard]] constexpr uint32_t Weight() const { return m_bits >> kWeightShift; }

    // Any thread may run it, at Normal priority: it goes in a deque.
    [[nodiscard]] constexpr bool IsOrdinary() const { return (m_bits & kRouting) == kNormal; }
    [[nodiscard]] constexpr bool IsOrdinaryAndPlain() const { return (m_bits & (kRouting | kKind)) == kNormal; }
    [[nodiscard]] constexpr bool IsOrdinaryPart() const { return (m_bits & (kRouting | kKind)) == (kNormal | kKind); }
    // Ordinary and plain, untimed, and with no parent to tell and nothing to destroy.
    [[nodiscard]] constexpr bool IsBare() const { return (m_bits & ~(kPolicy | kDetached)) == kNormal; }

    [[nodiscard]] constexpr bool HasRoutingOf(Traits other) const { return ((m_bits ^ other.m_bits) & kRouting) == 0; }

    [[nodiscard]] constexpr Traits InheritingFrom(Traits other) const {
        // kInheritPriority is all ones.
        return (m_bits & kPriority) == kPriority ? Traits(m_bits & (other.m_bits | ~kPriority)) : *this;
    }
    [[nodiscard]] constexpr Traits WithParent() const { return Traits(m_bits | kHasParent); }
    [[nodiscard]] constexpr Traits WithDestructor() const { return Traits(m_bits | kHasDestructor); }
    [[nodiscard]] constexpr Traits AsQuietChild() const { return Traits(m_bits | kQuietChild); }
    [[nodiscard]] constexpr Traits AsResumption() const { return Traits(m_bits | kResumption); }
    [[nodiscard]] constexpr Traits RunningNodes() const { return Traits(m_bits | kNodes); }
    // Only the target and the priority are kept.
    [[nodiscard]] constexpr Traits RoutingAs(JobKind kind) const {
        return Traits((m_bits & kRouting) | Field(kind, kKindShift));
    }
    [[nodiscard]] constexpr Traits WithWeight(uint32_t weight) const { return Traits(m_bits | weight << kWeightShift); }

private:
    static constexpr int kTargetShift = 0;
    static constexpr int kPriorityShift = 2;
    static constexpr int kPolicyShift = 4;
    static constexpr int kKindShift = 6;
    static constexpr int kWeightShift = 16;
    static constexpr uint32_t kPriority = 3U << kPriorityShift;
    static constexpr uint32_t kRouting = 3U << kTargetShift | kPriority;
    static constexpr uint32_t kPolicy = 3U << kPolicyShift;
    static constexpr uint32_t kKind = 3U << kKindShift;
    static constexpr uint32_t kDetached = 1U << 8;
    static constexpr uint32_t kHasParent = 1U << 9;
    static constexpr uint32_t kHasDestructor = 1U << 10;
    static constexpr uint32_t kQuietChild = 1U << 11;
    static constexpr uint32_t kResumption = 1U << 12;
    static constexpr uint32_t kNodes = 1U << 13;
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
