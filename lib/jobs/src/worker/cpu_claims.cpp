#include "worker/cpu_claims.hpp"

#include "platform/threads.hpp"

namespace chika::jobs::detail {

void CpuClaims::ClaimCurrentCpu(uint32_t thread, uint32_t& claimed) {
    const auto self = static_cast<uint16_t>(thread + 1);
    uint32_t cpu = platform::CurrentCpu();
    if (cpu >= m_claimants.size()) return;
    const uint16_t claimant = m_claimants[cpu].load(kRelaxed);
    if (claimant == self) return;

    if (uint16_t own = self; claimed != kNoCpu) m_claimants[claimed].compare_exchange_strong(own, 0, kRelaxed);
    if (claimant != 0 && thread != 0) {
        const auto isFree = [](const void* claims, uint32_t other) {
            const auto& claimants = static_cast<const CpuClaims*>(claims)->m_claimants;
            return other < claimants.size() && claimants[other].load(kRelaxed) == 0;
        };
        platform::MoveThreadToCpu(isFree, this);
        // A worker that could not move claims its CPU all the same, so that it does not try again at every search.
        if (const uint32_t now = platform::CurrentCpu(); now < m_claimants.size()) cpu = now;
    }
    m_claimants[claimed = cpu].store(self, kRelaxed);
}

}  // namespace chika::jobs::detail
