#include "support/platform/temporary.hpp"

#include "support/files.hpp"
#include "support/platform/system.hpp"

#include <filesystem>

namespace chika::bench {
namespace {

std::atomic<TemporaryPath*> newestTemporaryPath = nullptr;

}  // namespace

TemporaryPath::TemporaryPath(std::string path) : m_path(std::move(path)), m_older(newestTemporaryPath.load()) {
    newestTemporaryPath = this;
}

TemporaryPath::~TemporaryPath() {
    std::error_code ignored;
    std::filesystem::remove_all(PathOf(m_path), ignored);
    std::atomic<TemporaryPath*>* link = &newestTemporaryPath;
    while (*link != this) link = &link->load()->m_older;
    *link = m_older.load();
}

void TemporaryPath::RemoveAll() {
    for (const TemporaryPath* path = newestTemporaryPath; path != nullptr; path = path->m_older) {
        RemoveEntry(path->m_path.c_str());
    }
}

TemporaryFile::TemporaryFile(const std::string& name)
    : m_folder(MakeTemporaryFolder()), m_file((PathOf(m_folder.Get()) / name).string()) {}

}  // namespace chika::bench
