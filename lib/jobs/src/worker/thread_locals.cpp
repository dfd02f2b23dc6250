#include "worker/thread_locals.hpp"

#include <atomic>

namespace chika::jobs::detail {

constinit thread_local ThreadLocals t_thread;

uint64_t ThreadLocals::Token() {
    static std::atomic<uint64_t> last = 0;
    if (m_token == 0) m_token = ++last;
    return m_token;
}

}  // namespace chika::jobs::detail
