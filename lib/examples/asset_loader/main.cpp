// Loads a level's meshes in the background while the main thread goes on pumping.
#include "asset_loader.hpp"
#include "example.hpp"

#include <chrono>
#include <fstream>
#include <random>
#include <string>
#include <thread>

namespace example {
namespace {

constexpr int kMeshCount = 24;
constexpr int kVertexCount = 4000;

// A temporary folder of mesh files.
class Level {
public:
    Level() {
        std::filesystem::create_directory(m_folder);
        for (int mesh = 0; mesh < kMeshCount; ++mesh) {
            std::ofstream file(MeshPath(mesh));
            for (int i = 0; i < kVertexCount; ++i) file << mesh << ' ' << i << ".25 -" << i << ".5\n";
        }
        std::ofstream(Path("damaged")) << "1 2 3\n4 five 6\n";
    }
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { std::filesystem::remove_all(m_folder); }

    [[nodiscard]] std::filesystem::path Path(const std::string& name) const { return m_folder / (name + ".mesh"); }
    [[nodiscard]] std::filesystem::path MeshPath(int mesh) const { return Path(std::to_string(mesh)); }

private:
    std::filesystem::path m_folder =
        std::filesystem::temp_directory_path() / ("chika-level-" + std::to_string(std::random_device()()));
};

// A game would draw a frame between pumps. It must not block in get(), because publishing needs this thread.
void PumpUntilReady(chika::jobs::JobSystem& jobs, const AssetLoader::Future& future) {
    while (future.wait_for(std::chrono::microseconds(200)) != std::future_status::ready) jobs.PumpMainThreadJobs();
}

std::string ErrorOf(chika::jobs::JobSystem& jobs, const AssetLoader::Future& future) {
    PumpUntilReady(jobs, future);
    try {
        future.get();
    } catch (const std::exception& error) {
        return error.what();
    }
    return "";
}

void LoadLevel(chika::jobs::JobSystem& jobs, AssetLoader& loader, const Level& level) {
    // Three objects use each mesh.
    std::vector<AssetLoader::Future> objects(size_t{3} * kMeshCount);
    for (int i = 0; i < 3 * kMeshCount; ++i) objects[i] = loader.Load(level.MeshPath(i % kMeshCount));
    Expect(loader.Find(level.MeshPath(0)) == nullptr, "nothing is published before a pump");

    for (int i = 0; i < 3 * kMeshCount; ++i) {
        PumpUntilReady(jobs, objects[i]);
        const auto& vertices = objects[i].get()->vertices;
        Expect(vertices.size() == kVertexCount && vertices[0][0] == static_cast<float>(i % kMeshCount),
               "each object gets its own mesh");
        Expect(objects[i].get() == loader.Find(level.MeshPath(i % kMeshCount)), "objects share the published mesh");
    }
    Expect(jobs.GetStatistics().submittedJobs == uint64_t{3} * kMeshCount, "each file is loaded once, by three jobs");
    std::printf("%d requests loaded %d meshes\n", 3 * kMeshCount, kMeshCount);
}

void Run(const Tracing& tracing) {
    const Level level;
    chika::jobs::JobSystem jobs;
    AssetLoader loader(jobs);
    Expect(jobs.Initialize(), "the job system starts");
    tracing.Record([&] { LoadLevel(jobs, loader, level); });

    Expect(ErrorOf(jobs, loader.Load(level.Path("damaged"))).ends_with("bad vertex"), "a damaged file is reported");
    Expect(ErrorOf(jobs, loader.Load(level.Path("late"))).starts_with("cannot read"), "a missing file is reported");
    std::ofstream(level.Path("late")) << "1 2 3\n";
    Expect(ErrorOf(jobs, loader.Load(level.Path("late"))).empty(), "a failed load can be tried again");

    const AssetLoader::Future abandoned = loader.Load(level.Path("damaged"));
    jobs.Shutdown(chika::jobs::JobShutdownPolicy::CancelPending);
    Expect(!ErrorOf(jobs, abandoned).empty(), "a shutdown settles what is in flight");
    Expect(ErrorOf(jobs, loader.Load(level.Path("more"))).starts_with("a job was refused"), "a refusal is reported");
}

}  // namespace
}  // namespace example

int main(int argc, char** argv) {
    return example::Main({argv, argv + argc}, example::Run);
}
