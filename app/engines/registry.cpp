#include "engines/registry.hpp"

#include <vector>

#include "support/error.hpp"
#include "support/text.hpp"

namespace chika::bench {

std::span<const EngineKind> Engines() {
    static const EngineKind kEngines[] = {
        {kChikaEngine, "", MakeChikaEngine, MakeChikaMicro},
#ifdef CHIKA_WITH_TBB
        TbbKind(),
#endif
#ifdef CHIKA_WITH_OPENMP
        OpenMpKind(),
#endif
#ifdef CHIKA_WITH_TASKFLOW
        TaskflowKind(),
#endif
        MutexKind(),
        {"reference", "", MakeReferenceEngine, nullptr},
        {kSerialEngine, "", MakeSerialEngine, MakeSerialMicro},
    };
    return kEngines;
}

const EngineKind& FindEngine(std::string_view name) {
    std::vector<std::string_view> names;
    for (const EngineKind& engine : Engines()) {
        if (SameWord(engine.name, name)) return engine;
        names.push_back(engine.name);
    }
    throw InputError("this build has no engine " + Quoted(name) + Suggest(name, names));
}

}  // namespace chika::bench
