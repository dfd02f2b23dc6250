#include "asset_loader.hpp"

#include <fstream>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace example {

namespace jobs = chika::jobs;

// Too large for a job to hold, so its jobs share a pointer to it.
class AssetLoader::Request {
public:
    Request(AssetLoader& loader, std::filesystem::path path) : m_loader(loader), m_path(std::move(path)) {}
    Request(const Request&) = delete;
    Request& operator=(const Request&) = delete;

    // Captures are destroyed however their jobs end, so the future is settled after a refusal or a shutdown too.
    ~Request() {
        if (m_isPublished) return;
        m_loader.Forget(m_path);
        m_promise.set_exception(m_error ? m_error : std::make_exception_ptr(jobs::JobCancelledError()));
    }

    Future GetFuture() { return m_promise.get_future().share(); }
    void Fail(std::exception_ptr error) { m_error = std::move(error); }

    // A step that throws cancels those after it.
    void Run(void (Request::*step)()) {
        try {
            (this->*step)();
        } catch (...) {
            Fail(std::current_exception());
            throw;
        }
    }

    void Read() {
        const std::ifstream file(m_path);
        if (!file) throw std::runtime_error("cannot read " + m_path.string());
        m_text << file.rdbuf();
    }

    // Each line is "x y z".
    void Parse() {
        while (!(m_text >> std::ws).eof()) {
            auto& [x, y, z] = m_mesh.vertices.emplace_back();
            if (!(m_text >> x >> y >> z)) throw std::runtime_error(m_path.string() + " has a bad vertex");
        }
    }

    void Publish() {
        const auto mesh = std::make_shared<const Mesh>(std::move(m_mesh));
        m_loader.m_published[m_path] = mesh;
        m_promise.set_value(mesh);
        m_isPublished = true;
    }

private:
    AssetLoader& m_loader;
    std::filesystem::path m_path;
    std::stringstream m_text;
    Mesh m_mesh;
    std::promise<std::shared_ptr<const Mesh>> m_promise;
    std::exception_ptr m_error;
    bool m_isPublished = false;
};

AssetLoader::Future AssetLoader::Load(const std::filesystem::path& path) {
    std::unique_lock lock(m_mutex);
    const auto [entry, isNew] = m_requested.try_emplace(path.lexically_normal());
    if (!isNew) return entry->second;
    const auto request = std::make_shared<Request>(*this, entry->first);
    Future future = entry->second = request->GetFuture();
    lock.unlock();
    Start(request);
    return future;
}

void AssetLoader::Start(const std::shared_ptr<Request>& request) {
    // Held until the whole chain is accepted, so that a refusal half-way runs nothing.
    jobs::JobCounter accepted(m_jobs, 1, "Asset.Request");
    const auto after = [&](jobs::JobHandle before, const char* name, void (Request::*step)(), jobs::JobTarget target) {
        return m_jobs.ScheduleAfter({before}, name, [request, step] { request->Run(step); }, {.target = target});
    };
    // WorkerOnly keeps a slow disk from stalling a frame through the main thread's help.
    const jobs::JobHandle read = after(accepted, "Asset.Read", &Request::Read, jobs::JobTarget::WorkerOnly);
    const jobs::JobHandle parse = after(read, "Asset.Parse", &Request::Parse, jobs::JobTarget::WorkerOnly);
    const jobs::JobHandle publish = after(parse, "Asset.Publish", &Request::Publish, jobs::JobTarget::MainThread);

    // The future carries the result, so nobody needs the handles.
    for (const jobs::JobHandle job : {read, parse, publish}) m_jobs.Detach(job);
    if (publish.IsValid()) {
        accepted.Signal();
    } else {
        request->Fail(std::make_exception_ptr(jobs::JobRefusedError()));
    }
}

void AssetLoader::Forget(const std::filesystem::path& path) {
    const std::lock_guard lock(m_mutex);
    m_requested.erase(path);
}

std::shared_ptr<const Mesh> AssetLoader::Find(const std::filesystem::path& path) const {
    const auto found = m_published.find(path.lexically_normal());
    return found != m_published.end() ? found->second : nullptr;
}

}  // namespace example
