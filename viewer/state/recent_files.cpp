#include "state/recent_files.hpp"

#include <fstream>

#include "model/text.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace chika::viewer {

std::vector<std::filesystem::path> RecentFiles::Read() const {
    std::vector<std::filesystem::path> paths;
    std::ifstream file(m_list, std::ios::binary);
    for (std::string line; paths.size() < kMostKept && std::getline(file, line);) {
        if (std::error_code unknown; std::filesystem::is_regular_file(PathFromUtf8(line), unknown)) {
            paths.push_back(PathFromUtf8(line));
        }
    }
    return paths;
}

bool RecentFiles::Add(const std::filesystem::path& path) const {
    std::error_code error;
    const std::filesystem::path newest = std::filesystem::canonical(path, error);
    if (m_list.empty() || error || ToUtf8(newest).find('\n') != std::string::npos) return false;
    // Reading the list again keeps what another viewer has added meanwhile.
    std::vector<std::filesystem::path> paths = Read();
    std::erase(paths, newest);
    paths.insert(paths.begin(), newest);
    paths.resize(std::min(paths.size(), kMostKept));
    std::string text;
    for (const std::filesystem::path& each : paths) text += ToUtf8(each) + '\n';
    std::filesystem::create_directories(m_list.parent_path(), error);
    try {
        bench::WriteFile(ToUtf8(m_list), text);
        return true;
    } catch (const bench::InputError&) {
        return false;
    }
}

}  // namespace chika::viewer
