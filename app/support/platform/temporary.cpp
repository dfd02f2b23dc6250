#include "support/platform/temporary.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>

namespace chika::bench {
namespace {

std::atomic<TemporaryPath*> newestTemporaryPath = nullptr;

std::string MakeTemporaryFolder() {
    std::string path = std::filesystem::absolute(std::filesystem::temp_directory_path() / "chikajobs-XXXXXX");
    if (mkdtemp(path.data()) == nullptr) throw std::system_error(errno, std::generic_category(), path);
    return path;
}

}  // namespace

TemporaryPath::TemporaryPath(std::string path) : m_path(std::move(path)), m_older(newestTemporaryPath.load()) {
    newestTemporaryPath = this;
}

TemporaryPath::~TemporaryPath() {
    std::error_code ignored;
    std::filesystem::remove_all(m_path, ignored);
    std::atomic<TemporaryPath*>* link = &newestTemporaryPath;
    while (*link != this) link = &link->load()->m_older;
    *link = m_older.load();
}

void TemporaryPath::RemoveAll() {
    for (const TemporaryPath* path = newestTemporaryPath; path != nullptr; path = path->m_older) {
        if (unlink(path->m_path.c_str()) != 0) rmdir(path->m_path.c_str());
    }
}

TemporaryFile::TemporaryFile(const std::string& name)
    : m_folder(MakeTemporaryFolder()), m_file(m_folder.Get() + '/' + name) {}

}  // namespace chika::bench
