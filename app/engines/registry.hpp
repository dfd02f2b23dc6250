#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "engines/engine.hpp"
#include "micro/shapes.hpp"

namespace chika::bench {

struct EngineKind {
    std::string_view name;
    std::string library;  // with its version, if it is someone else's
    // `threads` counts every thread that runs tasks, the caller included.
    std::unique_ptr<Engine> (*create)(Workload& workload, uint32_t threads);
    // Null if the engine has no microbenchmarks.
    std::unique_ptr<Micro> (*createMicro)(const ShapeTasks& tasks, uint32_t threads);
    bool prebuildsGraphs = true;
};

// Those in this build.
std::span<const EngineKind> Engines();
// Throws InputError, naming the nearest.
const EngineKind& FindEngine(std::string_view name);

std::unique_ptr<Engine> MakeChikaEngine(Workload& workload, uint32_t threads);
std::unique_ptr<Engine> MakeReferenceEngine(Workload& workload, uint32_t threads);
std::unique_ptr<Engine> MakeSerialEngine(Workload& workload, uint32_t threads);
std::unique_ptr<Micro> MakeChikaMicro(const ShapeTasks& tasks, uint32_t threads);
std::unique_ptr<Micro> MakeSerialMicro(const ShapeTasks& tasks, uint32_t threads);
std::unique_ptr<Micro> MakeFloorMicro(const ShapeTasks& tasks, uint32_t threads);
EngineKind TbbKind();
EngineKind OpenMpKind();
EngineKind TaskflowKind();
EngineKind MutexKind();

}  // namespace chika::bench
