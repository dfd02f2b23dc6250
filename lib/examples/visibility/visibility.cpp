#include "visibility.hpp"

#include <chika/profiler.hpp>

#include <algorithm>
#include <utility>

namespace example {

namespace jobs = chika::jobs;

namespace {

constexpr uint32_t kGrain = 4096;

std::vector<uint32_t> CullRange(const std::vector<Sphere>& bounds, const Frustum& frustum, uint32_t begin,
                                uint32_t end) {
    std::vector<uint32_t> visible;
    for (uint32_t object = begin; object < end; ++object) {
        const Sphere& sphere = bounds[object];
        const auto reaches = [&](const Plane& plane) {
            return plane.x * sphere.x + plane.y * sphere.y + plane.z * sphere.z + plane.offset >= -sphere.radius;
        };
        if (std::ranges::all_of(frustum, reaches)) visible.push_back(object);
    }
    return visible;
}

}  // namespace

std::vector<uint32_t> CullSerially(const std::vector<Sphere>& bounds, const Frustum& frustum) {
    return CullRange(bounds, frustum, 0, static_cast<uint32_t>(bounds.size()));
}

// One frustum's loop. Each chunk has an output of its own, and they are merged in chunk order.
class VisibilityPass::View {
public:
    View(VisibilityPass& pass, const char* name, const std::vector<Sphere>& bounds, const Frustum& frustum)
        : m_pass(pass), m_bounds(bounds), m_frustum(frustum) {
        const auto count = static_cast<uint32_t>(bounds.size());
        m_outputs.resize(jobs::ChunkCount(count, kGrain));
        const auto chunk = [this](jobs::ParallelForRange range) {
            if (m_pass.beforeChunk != nullptr) m_pass.beforeChunk(range.chunkIndex);
            m_outputs[range.chunkIndex] = CullRange(m_bounds, m_frustum, range.begin, range.end);
        };
        m_loop = jobs::ScopedJob(pass.m_jobs, jobs::ParallelFor(pass.m_jobs, count, kGrain, name, chunk));
    }

    std::vector<uint32_t> Finish() {
        try {
            m_loop.Wait();  // also throws if the loop was refused
        } catch (const std::exception&) {
            CHIKA_SCOPE("Renderer.Visibility.Serial");
            ++m_pass.m_fallbacks;
            return CullSerially(m_bounds, m_frustum);
        }
        CHIKA_SCOPE("Renderer.Visibility.Merge");
        return jobs::MergeChunks(std::move(m_outputs));
    }

private:
    VisibilityPass& m_pass;
    const std::vector<Sphere>& m_bounds;
    const Frustum& m_frustum;
    std::vector<std::vector<uint32_t>> m_outputs;
    jobs::ScopedJob m_loop;  // last, so that it is waited for before the outputs go
};

Visibility VisibilityPass::Cull(const WorldSnapshot& world) {
    View main(*this, "Renderer.Visibility.Main", world.bounds, world.camera);
    View shadow(*this, "Renderer.Visibility.Shadow", world.bounds, world.light);
    return {main.Finish(), shadow.Finish()};
}

}  // namespace example
