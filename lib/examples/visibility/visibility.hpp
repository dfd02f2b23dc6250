#pragma once

#include <chika/jobs.hpp>

#include <array>
#include <cstdint>
#include <vector>

namespace example {

struct Sphere {
    float x, y, z, radius;
};

// A point is inside where x * px + y * py + z * pz + offset >= 0. The normal has length 1.
struct Plane {
    float x, y, z, offset;
};
using Frustum = std::array<Plane, 6>;

// Nobody writes it while a pass runs, so jobs read it without locks.
struct WorldSnapshot {
    std::vector<Sphere> bounds;
    Frustum camera{};
    Frustum light{};
};

// Object numbers, in rising order whichever threads found them.
struct Visibility {
    std::vector<uint32_t> main;
    std::vector<uint32_t> shadow;

    friend bool operator==(const Visibility&, const Visibility&) = default;
};

class VisibilityPass {
public:
    explicit VisibilityPass(chika::jobs::JobSystem& jobs) : m_jobs(jobs) {}

    // Culls both views side by side. A view whose job is refused or fails is culled on this thread instead.
    Visibility Cull(const WorldSnapshot& world);
    [[nodiscard]] uint32_t Fallbacks() const { return m_fallbacks; }

    // Called in each job's chunk, to let the example show a failure.
    void (*beforeChunk)(uint32_t chunkIndex) = nullptr;

private:
    class View;

    chika::jobs::JobSystem& m_jobs;
    uint32_t m_fallbacks = 0;
};

std::vector<uint32_t> CullSerially(const std::vector<Sphere>& bounds, const Frustum& frustum);

}  // namespace example
