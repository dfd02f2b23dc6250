// How a wait ended, for programs that take a result in place of an exception.
#pragma once

#include <chika/jobs/job_allocator.hpp>

#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

namespace chika::jobs {

enum class WaitResult {
    Completed,
    Failed,
    Cancelled,
    Stale,          // the handle names no job: see InvalidJobHandleError
    WouldDeadlock,  // see JobUsageError
    TimedOut,       // only from TryWaitFor. The job goes on
};

namespace detail {

// Why something did not complete. It becomes an exception only when it is thrown, so it needs none to exist.
class Failure {
public:
    // Each but Thrown stands for one of the classes in errors.hpp.
    enum Cause : uint8_t { kNone, kThrown, kReported, kRefused, kCancelled, kStale, kUsage };

    Failure() = default;
    explicit Failure(Cause cause) : m_cause(cause) {}
    explicit Failure(std::exception_ptr error) : m_cause(kThrown), m_error(std::move(error)) {}
    // `literal` is never freed, and is in the library's own code.
    Failure(Cause cause, const char* literal) : m_cause(cause), m_literal(literal) {}
    Failure(Cause cause, std::string_view text, const JobAllocator& allocator) noexcept;

    Failure(const Failure& other) noexcept;
    Failure(Failure&& other) noexcept { Swap(other); }
    Failure& operator=(Failure other) noexcept {
        Swap(other);
        return *this;
    }
    ~Failure() {
        if (m_text != nullptr) ReleaseText();
    }

    explicit operator bool() const { return m_cause != kNone; }
    [[nodiscard]] std::string Text() const;
    // Null if the library was built without exceptions, and then Throw prints the text and aborts.
    [[nodiscard]] std::exception_ptr Exception() const;
    [[noreturn]] void Throw() const;

private:
    struct SharedText;

    void Swap(Failure& other) noexcept {
        std::swap(m_cause, other.m_cause);
        std::swap(m_error, other.m_error);
        std::swap(m_literal, other.m_literal);
        std::swap(m_text, other.m_text);
    }
    void ReleaseText() noexcept;

    Cause m_cause = kNone;
    std::exception_ptr m_error;
    const char* m_literal = nullptr;
    SharedText* m_text = nullptr;
};

template <class T>
using ValueOf = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

}  // namespace detail

// A value, or why there is none. True if there is one.
template <class T = void>
class [[nodiscard]] JobResult {
public:
    // Completed.
    JobResult()
        requires std::is_void_v<T>
        : m_value(std::in_place) {}
    explicit JobResult(detail::ValueOf<T>&& value) : m_value(std::move(value)) {}
    // Anything but Completed. A job that Failed may have done so with the failure of a wait of its own.
    JobResult(WaitResult result, detail::Failure failure) : m_result(result), m_failure(std::move(failure)) {}

    explicit operator bool() const { return m_result == WaitResult::Completed; }
    [[nodiscard]] WaitResult Result() const { return m_result; }
    operator WaitResult() const { return m_result; }
    friend bool operator==(const JobResult& result, WaitResult other) { return result.Result() == other; }
    // Empty if it completed.
    [[nodiscard]] std::string Reason() const { return m_failure.Text(); }
    // For the library's own headers.
    [[nodiscard]] const detail::Failure& GetFailure() const { return m_failure; }

    detail::ValueOf<T>& operator*() { return *m_value; }
    const detail::ValueOf<T>& operator*() const { return *m_value; }
    detail::ValueOf<T>* operator->() { return &*m_value; }
    const detail::ValueOf<T>* operator->() const { return &*m_value; }

    // The value, or the exception that the form without Try would have thrown.
    T Take() {
        if (m_failure) m_failure.Throw();
        if constexpr (!std::is_void_v<T>) return std::move(*m_value);
    }

private:
    WaitResult m_result = WaitResult::Completed;
    detail::Failure m_failure;
    std::optional<detail::ValueOf<T>> m_value;
};

}  // namespace chika::jobs
