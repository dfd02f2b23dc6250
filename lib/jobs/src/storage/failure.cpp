#include <chika/jobs/detail/buffer.hpp>
#include <chika/jobs/errors.hpp>
#include <chika/jobs/job_result.hpp>

#include "platform/assert.hpp"

#include <algorithm>
#include <atomic>

namespace chika::jobs::detail {

// The characters follow it.
struct Failure::SharedText {
    JobAllocator allocator;
    std::atomic<uint32_t> holders;
    size_t size;
};

Failure::Failure(Cause cause, std::string_view text, const JobAllocator& allocator) noexcept : m_cause(cause) {
    void* memory = allocator.allocate(allocator.user, sizeof(SharedText) + text.size(), alignof(SharedText));
    if (memory == nullptr) {
        m_literal = "the job failed, and memory for its reason was refused";
        return;
    }
    m_text = ::new (memory) SharedText{allocator, 1, text.size()};
    std::copy(text.begin(), text.end(), reinterpret_cast<char*>(m_text + 1));
}

Failure::Failure(const Failure& other) noexcept
    : m_cause(other.m_cause), m_error(other.m_error), m_literal(other.m_literal), m_text(other.m_text) {
    if (m_text != nullptr) m_text->holders.fetch_add(1, std::memory_order_relaxed);
}

void Failure::ReleaseText() noexcept {
    if (m_text->holders.fetch_sub(1, std::memory_order_acq_rel) != 1) return;  // pairs with itself
    const JobAllocator allocator = m_text->allocator;
    Free(allocator, m_text, sizeof(SharedText) + m_text->size, alignof(SharedText));
}

std::string Failure::Text() const {
    if (m_text != nullptr) return {reinterpret_cast<const char*>(m_text + 1), m_text->size};
    if (m_literal != nullptr) return m_literal;
    if (m_cause == kRefused) return JobRefusedError().what();
    if (m_cause == kCancelled) return JobCancelledError().what();
    if (m_cause == kStale) return InvalidJobHandleError().what();
    if (m_cause != kThrown) return {};
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    try {
        std::rethrow_exception(m_error);
    } catch (const std::exception& exception) {
        return exception.what();
    } catch (...) {  // NOLINT(bugprone-empty-catch)
    }
#endif
    return "an exception that is no std::exception";
}

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)

void Failure::Throw() const {
    if (m_cause == kThrown) std::rethrow_exception(m_error);
    if (m_cause == kRefused) throw JobRefusedError();
    if (m_cause == kCancelled) throw JobCancelledError();
    if (m_cause == kStale) throw InvalidJobHandleError();
    if (m_cause == kUsage) throw JobUsageError(Text());
    throw JobFailedError(Text());
}

std::exception_ptr Failure::Exception() const {
    if (m_cause == kThrown) return m_error;
    try {
        Throw();
    } catch (...) {
        return std::current_exception();
    }
}

#else

void Failure::Throw() const {
    platform::Abort(("a call without Try failed in a build without exceptions: " + Text()).c_str());
}

std::exception_ptr Failure::Exception() const {
    return m_error;
}

#endif

}  // namespace chika::jobs::detail
