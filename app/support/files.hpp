// Reads and writes whole files. Every failure throws an InputError that names the path.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

#include "support/platform/temporary.hpp"

namespace chika::bench {

inline constexpr size_t kMaxFileBytes = size_t{512} << 20;
// The output path that stands for standard output.
inline constexpr std::string_view kStandardOutput = "-";

// Converts a UTF-8 string to a path. On Windows, the constructor of std::filesystem::path would not assume UTF-8.
inline std::filesystem::path PathOf(std::string_view text) {
    return std::u8string(text.begin(), text.end());
}

std::string ReadFile(const std::string& path);
std::string ReadStandardInput();

// Throws the error that WriteFile would throw for this path, so that a command can fail early. It leaves no file
// behind.
void CheckWritable(const std::string& path);

// Atomic replacement of a file, for writers that take a path instead of a stream. Path() names a temporary file beside
// `path`, with the same extension. Commit() renames it to `path`; without a commit, the destructor removes it. A device
// or a pipe is written directly, because a rename would replace it with a regular file.
class DraftFile {
public:
    explicit DraftFile(std::string path);

    const std::string& Path() const { return m_draft ? m_draft->Get() : m_path; }
    void Commit() const;

private:
    std::string m_path;
    std::string m_destination;
    std::optional<TemporaryPath> m_draft;
};

// Replaces the file atomically, so that it is never seen half written.
void WriteFile(const std::string& path, const std::function<void(std::ostream&)>& write);
void WriteFile(const std::string& path, std::string_view text);

}  // namespace chika::bench
