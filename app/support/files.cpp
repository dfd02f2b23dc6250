#include "support/files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "support/error.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void FailOn(std::string_view verb, const std::string& path, int error) {
    throw InputError(fmt::format("cannot {} '{}': {}", verb, Printable(path), std::strerror(error)));
}

}  // namespace

DraftFile::DraftFile(std::string path) : m_path(std::move(path)) {
    if (access(m_path.c_str(), W_OK) != 0 && errno != ENOENT) FailOn("write", m_path, errno);
    std::error_code error;
    if (fs::is_other(fs::status(m_path, error))) return;
    const fs::path destination = fs::weakly_canonical(m_path, error);
    if (error || m_path.empty()) FailOn("write", m_path, error ? error.value() : ENOENT);
    if (fs::is_directory(destination, error) || !destination.has_filename()) FailOn("write", m_path, EISDIR);
    m_destination = destination;
    m_draft.emplace(destination.parent_path() /
                    fmt::format(".chikajobs-{}.tmp{}", getpid(), fs::path(m_path).extension().string()));
    if (!std::ofstream(Path())) FailOn("write", m_path, errno);
}

void DraftFile::Commit() const {
    if (!m_draft) return;
    std::error_code error;
    const fs::file_status old = fs::status(m_destination, error);
    if (!error) fs::permissions(Path(), old.permissions(), error);
    fs::rename(Path(), m_destination, error);
    if (error) FailOn("write", m_path, error.value());
}

std::string ReadFile(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) FailOn("read", path, errno);
    const auto checkSize = [&](uintmax_t size) {
        if (size <= kMaxFileBytes) return;
        throw InputError(fmt::format("'{}' is larger than the limit of {} MiB", Printable(path), kMaxFileBytes >> 20));
    };

    std::string text;
    std::error_code sizeUnknown;
    if (const uintmax_t size = fs::file_size(path, sizeUnknown); !sizeUnknown) {
        checkSize(size);
        text.reserve(size);
    }
    char block[1 << 16];
    while (file.read(block, sizeof block).gcount() > 0) {
        checkSize(text.size() + file.gcount());
        text.append(block, file.gcount());
    }
    if (file.bad()) FailOn("read", path, errno);
    return text;
}

void CheckWritable(const std::string& path) {
    if (path != kStandardOutput) const DraftFile trial(path);
}

void WriteFile(const std::string& path, const std::function<void(std::ostream&)>& write) {
    if (path == kStandardOutput) {
        write(std::cout);
        if (!std::cout.flush()) FailOn("write", path, errno);
        return;
    }
    const DraftFile draft(path);
    std::ofstream stream(draft.Path(), std::ios::binary);
    write(stream);
    stream.close();
    if (!stream) FailOn("write", path, errno);
    draft.Commit();
}

void WriteFile(const std::string& path, std::string_view text) {
    WriteFile(path, [text](std::ostream& stream) { stream << text; });
}

}  // namespace chika::bench
