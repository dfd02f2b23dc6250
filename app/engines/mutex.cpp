#include "engines/mutex_scheduler.hpp"
#include "engines/peer_engine.hpp"

namespace chika::bench {

EngineKind MutexKind() {
    return PeerKind<MutexScheduler>("mutex", "");
}

}  // namespace chika::bench
