#pragma once

#include <chika/jobs.hpp>

#include <array>
#include <filesystem>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace example {

struct Mesh {
    std::vector<std::array<float, 3>> vertices;
};

// Reads and parses meshes on workers, and publishes them on the main thread, which must pump. The loader owns the
// requests and the cache; the job system sees only callables. Shut the job system down before destroying it.
class AssetLoader {
public:
    using Future = std::shared_future<std::shared_ptr<const Mesh>>;

    explicit AssetLoader(chika::jobs::JobSystem& jobs) : m_jobs(jobs) {}

    // Any thread. Requests for one file share one load. A load that failed is tried again by the next request.
    Future Load(const std::filesystem::path& path);

    // Main thread only. Null until the mesh is published.
    [[nodiscard]] std::shared_ptr<const Mesh> Find(const std::filesystem::path& path) const;

private:
    class Request;

    void Start(const std::shared_ptr<Request>& request);
    void Forget(const std::filesystem::path& path);

    chika::jobs::JobSystem& m_jobs;
    std::mutex m_mutex;  // for m_requested
    std::map<std::filesystem::path, Future> m_requested;
    std::map<std::filesystem::path, std::shared_ptr<const Mesh>> m_published;
};

}  // namespace example
