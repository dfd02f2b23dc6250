#pragma once

#include <chika/profiler/detail/can_record.hpp>
#include <chika/profiler/detail/names.hpp>

#include <cstdint>
#include <string_view>

namespace chika::profiler::detail {

// A node in a circular, doubly linked list of scopes. It unlinks itself when it is destroyed.
class ScopeLink {
public:
    ScopeLink() = default;
    ScopeLink(const ScopeLink&) = delete;
    ScopeLink& operator=(const ScopeLink&) = delete;
    ~ScopeLink() {
        m_previous->m_next = m_next;
        m_next->m_previous = m_previous;
    }

private:
    friend class Scope;
    friend class TaskScopes;

    ScopeLink* m_previous = this;
    ScopeLink* m_next = this;
};

class Scope : public ScopeLink {
public:
    Scope(std::string_view name, SourceLocation where) noexcept;
    ~Scope();

private:
    friend class TaskScopes;

    uint32_t m_name = 0;
    bool m_isOpen = false;  // its beginning has been recorded, and its end has not
};

// The scopes that a coroutine has open. They end when it suspends, and begin again on the thread where it resumes.
class TaskScopes {
public:
    TaskScopes() = default;
    // A task is moved only before it starts, when it has no scopes.
    TaskScopes(TaskScopes&& /*other*/) noexcept {}

    // Makes this the calling thread's current task. Returns the previous one, or null.
    TaskScopes* Resume() noexcept;
    // Ends the scopes of the calling thread's current task, if it has one, and makes `outer` the current task.
    static void Suspend(TaskScopes* outer) noexcept;

private:
    friend class Scope;

    ScopeLink m_ring;
};

}  // namespace chika::profiler::detail

#define CHIKA_DETAIL_PASTE(a, b) a##b
#define CHIKA_DETAIL_JOIN(a, b) CHIKA_DETAIL_PASTE(a, b)

// Records the rest of the enclosing block as a slice. The name is any string, and need not outlive this statement.
#ifdef CHIKA_PROFILER_OFF
#define CHIKA_SCOPE(name) CHIKA_DETAIL_DISCARD(::std::string_view(name))
#else
#define CHIKA_SCOPE(name) \
    ::chika::profiler::detail::Scope CHIKA_DETAIL_JOIN(chikaScope, __COUNTER__)(name, {__FILE__, __LINE__})
#endif
