#pragma once

#include <filesystem>
#include <vector>

namespace chika::viewer {

// The files that were opened last, kept as a text file with one path on each line.
class RecentFiles {
public:
    static constexpr size_t kMostKept = 8;

    // With an empty path, nothing is kept.
    explicit RecentFiles(std::filesystem::path list) : m_list(std::move(list)) {}

    // Returns those that still exist, the newest first.
    std::vector<std::filesystem::path> Read() const;
    // Returns false if the list cannot be written.
    bool Add(const std::filesystem::path& path) const;

private:
    std::filesystem::path m_list;
};

}  // namespace chika::viewer
