// Whole files. Every failure is an InputError that names the path.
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
// As an output path: standard output.
inline constexpr std::string_view kStandardOutput = "-";

// Our strings are UTF-8, which a path that is made from one directly does not assume on Windows.
inline std::filesystem::path PathOf(std::string_view text) {
    return std::u8string(text.begin(), text.end());
}

std::string ReadFile(const std::string& path);
std::string ReadStandardInput();

// Refuses now a path that WriteFile would refuse later. Leaves nothing behind.
void CheckWritable(const std::string& path);

// For a writer that takes a path: a file with the same extension beside `path`, which replaces that on Commit() and
// is otherwise removed. A device or a pipe is written in place, as a rename would replace it.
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

// Replaces the file in one step, so that it is never seen half written.
void WriteFile(const std::string& path, const std::function<void(std::ostream&)>& write);
void WriteFile(const std::string& path, std::string_view text);

}  // namespace chika::bench
