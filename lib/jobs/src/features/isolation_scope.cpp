#include <chika/jobs/isolation_scope.hpp>

#include "system/outside_wait.hpp"
#include "wait/isolation.hpp"

#include <new>
#include <variant>

namespace chika::jobs {
namespace {

using EitherIsolation = std::variant<detail::Isolation, detail::OutsideIsolation>;

}  // namespace

IsolationScope::IsolationScope(JobSystem& jobs) {
    static_assert(sizeof(EitherIsolation) <= sizeof m_state);
    detail::RuntimeHolder& holder = detail::Access::HolderOf(jobs);
    if (detail::Context* context = holder.BindMember()) {
        ::new (static_cast<void*>(m_state)) EitherIsolation(std::in_place_index<0>, *context);
    } else {
        ::new (static_cast<void*>(m_state)) EitherIsolation(std::in_place_index<1>, holder);
    }
}

IsolationScope::~IsolationScope() {
    std::launder(reinterpret_cast<EitherIsolation*>(m_state))->~EitherIsolation();
}

}  // namespace chika::jobs
