#pragma once

#include <chika/jobs/job_desc.hpp>

#include <cstdint>

namespace chika::jobs::detail {

enum class JobKind : uint8_t { Plain, Loop, Counter };

// A job's name and options in one register.
class Traits {
public:
    constexpr Traits() = default;
    constexpr explicit Traits(uint64_t bits) : m_bits(bits) {}
    constexpr Traits(uint32_t name, JobOptions options, JobKind kind = JobKind::Plain)
        : m_bits(uint64_t{name} << 32 | Field(options.target, kTargetShift) | Field(options.priority, kPriorityShift) |
                 Field(options.failurePolicy, kPolicyShift) | Field(kind, kKindShift) |
                 (options.detached ? kDetached : 0)) {}

    [[nodiscard]] constexpr uint64_t Bits() const { return m_bits; }
    [[nodiscard]] constexpr uint32_t Name() const { return static_cast<uint32_t>(m_bits >> 32); }
    [[nodiscard]] constexpr JobTarget Target() const { return Get<JobTarget>(kTargetShift); }
    [[nodiscard]] constexpr JobPriority Priority() const { return Get<JobPriority>(kPriorityShift); }
    [[nodiscard]] constexpr JobFailurePolicy Policy() const { return Get<JobFailurePolicy>(kPolicyShift); }
    [[nodiscard]] constexpr JobKind Kind() const { return Get<JobKind>(kKindShift); }
    [[nodiscard]] constexpr bool StartsDetached() const { return (m_bits & kDetached) != 0; }
    [[nodiscard]] constexpr bool HasParent() const { return (m_bits & kHasParent) != 0; }
    // How many jobs this one stands for in the estimated times; 0 if it is not timed.
    [[nodiscard]] constexpr uint32_t Weight() const { return static_cast<uint16_t>(m_bits >> kWeightShift); }

    // Any thread may run it, at Normal priority: it goes in a deque.
    [[nodiscard]] constexpr bool IsOrdinary() const { return (m_bits & kRouting) == kNormal; }
    [[nodiscard]] constexpr bool IsOrdinaryAndPlain() const {
        return (m_bits & (kRouting | 3U << kKindShift)) == kNormal;
    }

    [[nodiscard]] constexpr bool HasRoutingOf(Traits other) const { return ((m_bits ^ other.m_bits) & kRouting) == 0; }

    [[nodiscard]] constexpr Traits With(JobPriority priority) const { return Set(priority, kPriorityShift); }
    [[nodiscard]] constexpr Traits WithParent() const { return Traits(m_bits | kHasParent); }
    [[nodiscard]] constexpr Traits WithWeight(uint32_t weight) const { return Traits(m_bits | weight << kWeightShift); }

private:
    static constexpr int kTargetShift = 0;
    static constexpr int kPriorityShift = 2;
    static constexpr int kPolicyShift = 4;
    static constexpr int kKindShift = 6;
    static constexpr int kWeightShift = 16;
    static constexpr uint64_t kDetached = 1U << 8;
    static constexpr uint64_t kHasParent = 1U << 9;
    static constexpr uint64_t kRouting = 0xF;
    static constexpr uint64_t kNormal = static_cast<uint64_t>(JobPriority::Normal) << kPriorityShift;

    template <class Enum>
    static constexpr uint64_t Field(Enum value, int shift) {
        return (static_cast<uint64_t>(value) & 3) << shift;
    }
    template <class Enum>
    [[nodiscard]] constexpr Enum Get(int shift) const {
        return static_cast<Enum>(m_bits >> shift & 3);
    }
    template <class Enum>
    [[nodiscard]] constexpr Traits Set(Enum value, int shift) const {
        return Traits((m_bits & ~(uint64_t{3} << shift)) | Field(value, shift));
    }

    uint64_t m_bits = kNormal;
};

}  // namespace chika::jobs::detail
