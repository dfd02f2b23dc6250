#pragma once

#include <chika/profiler/detail/can_record.hpp>

#include <cstdint>
#include <string_view>

namespace chika::profiler::detail {

class Scope {
public:
    explicit Scope(std::string_view name) noexcept;
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

private:
    uint32_t m_name = 0;
    bool m_recorded = false;
};

}  // namespace chika::profiler::detail

#define CHIKA_DETAIL_PASTE(a, b) a##b
#define CHIKA_DETAIL_JOIN(a, b) CHIKA_DETAIL_PASTE(a, b)

// Records the rest of the enclosing block as a slice. The name is any string, and need not outlive this statement.
#ifdef CHIKA_PROFILER_OFF
#define CHIKA_SCOPE(name) CHIKA_DETAIL_DISCARD(::std::string_view(name))
#else
#define CHIKA_SCOPE(name) const ::chika::profiler::detail::Scope CHIKA_DETAIL_JOIN(chikaScope, __COUNTER__)(name)
#endif
