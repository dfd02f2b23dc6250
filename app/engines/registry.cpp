#include "engines/registry.hpp"

#include <vector>

#include "support/error.hpp"
#include "support/text.hpp"

namespace chika::bench {

std::span<const EngineKind> Engines() {
    static constexpr EngineKind kEngines[] = {
        {kChikaEngine, MakeChikaEngine},
        {kSerialEngine, MakeSerialEngine},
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
