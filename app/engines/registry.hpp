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
    std::string library;  // name and version of a third-party library; empty for our own engines
    // `threads` counts every thread that runs tasks, the caller included.
    std::unique_ptr<Engine> (*create)(Workload& workload, uint32_t threads);
    // Null if the engine has no microbenchmarks.
    std::unique_ptr<Micro> (*createMicro)(const ShapeTasks& tasks, uint32_t threads);
    bool prebuildsGraphs = true;
};

// Returns the engines that this build includes.
std::span<const EngineKind> Engines();
// Throws InputError for an unknown name, and suggests the most similar one.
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
