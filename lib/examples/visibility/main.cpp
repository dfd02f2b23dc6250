// Culls a world for a moving camera and its light, and shows that neither a refusal nor a failure costs a frame.
#include "example.hpp"
#include "visibility.hpp"

#include <cmath>
#include <random>

namespace example {
namespace {

constexpr int kFrameCount = 30;

// Looks along +z from `z`, with a right angle of view.
Frustum CameraAt(float z) {
    const float s = std::sqrt(0.5F);
    return {{{0, 0, 1, -z - 1},
             {0, 0, -1, z + 400},
             {s, 0, s, -s * z},
             {-s, 0, s, -s * z},
             {0, s, s, -s * z},
             {0, -s, s, -s * z}}};
}

// A box around the near part of the camera's view.
Frustum LightAt(float z) {
    return {{{1, 0, 0, 150}, {-1, 0, 0, 150}, {0, 1, 0, 500}, {0, -1, 0, 500}, {0, 0, 1, -z}, {0, 0, -1, z + 200}}};
}

WorldSnapshot MakeWorld() {
    std::mt19937 random(1);
    std::uniform_real_distribution<float> position(-1000, 1000);
    WorldSnapshot world;
    world.bounds.resize(200'000);
    for (Sphere& sphere : world.bounds) sphere = {position(random), position(random), position(random), 4};
    return world;
}

void Run(const Tracing& tracing) {
    WorldSnapshot world = MakeWorld();
    chika::jobs::JobSystem jobs;
    Expect(jobs.Initialize(), "the job system starts");
    VisibilityPass pass(jobs);

    Visibility seen;
    tracing.Record([&] {
        for (int frame = 0; frame < kFrameCount; ++frame) {
            chika::profiler::FrameMark();
            world.camera = CameraAt(static_cast<float>(frame) * 10);
            world.light = LightAt(static_cast<float>(frame) * 10);
            seen = pass.Cull(world);
        }
        chika::profiler::FrameMark();
    });
    std::printf("%zu objects: %zu in view, %zu cast shadows\n", world.bounds.size(), seen.main.size(),
                seen.shadow.size());

    const Visibility serial{CullSerially(world.bounds, world.camera), CullSerially(world.bounds, world.light)};
    Expect(!seen.main.empty() && !seen.shadow.empty(), "something is visible");
    Expect(seen == serial && pass.Fallbacks() == 0, "jobs give the serial result, in the same order");

    pass.beforeChunk = [](uint32_t chunk) {
        if (chunk == 7) throw std::bad_alloc();
    };
    Expect(pass.Cull(world) == serial && pass.Fallbacks() == 2, "a failed view is culled serially");

    jobs.Shutdown();
    Expect(pass.Cull(world) == serial && pass.Fallbacks() == 4, "a refused view is culled serially");
}

}  // namespace
}  // namespace example

int main(int argc, char** argv) {
    return example::Main({argv, argv + argc}, example::Run);
}
