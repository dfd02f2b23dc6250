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

// Devices and pipes are written in place: a rename would replace them.
bool IsDevice(const std::string& path) {
    std::error_code ignored;
    return fs::is_other(fs::status(path, ignored));
}

// A file beside its destination, removed unless it is committed.
class Draft {
public:
    explicit Draft(const std::string& path) : m_path(path) {
        std::error_code error;
        m_destination = fs::weakly_canonical(path, error);
        if (error || path.empty()) FailOn("write", path, error ? error.value() : ENOENT);
        if (fs::is_directory(m_destination, error) || !m_destination.has_filename()) FailOn("write", path, EISDIR);
        if (access(path.c_str(), W_OK) != 0 && errno != ENOENT) FailOn("write", path, errno);
        m_draft = m_destination.parent_path() / fmt::format(".chikajobs-{}.tmp", getpid());
        m_stream.open(m_draft, std::ios::binary);
        if (!m_stream) FailOn("write", path, errno);
    }

    ~Draft() {
        std::error_code ignored;
        fs::remove(m_draft, ignored);
    }

    std::ostream& Stream() { return m_stream; }

    void Commit() {
        m_stream.close();
        if (!m_stream) FailOn("write", m_path, errno);
        std::error_code error;
        const fs::file_status old = fs::status(m_destination, error);
        if (!error) fs::permissions(m_draft, old.permissions(), error);
        fs::rename(m_draft, m_destination, error);
        if (error) FailOn("write", m_path, error.value());
    }

private:
    std::string m_path;
    fs::path m_destination;
    fs::path m_draft;
    std::ofstream m_stream;
};

}  // namespace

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
    if (path == kStandardOutput) return;
    if (!IsDevice(path)) {
        const Draft trial(path);
    } else if (access(path.c_str(), W_OK) != 0) {
        FailOn("write", path, errno);
    }
}

void WriteFile(const std::string& path, const std::function<void(std::ostream&)>& write) {
    const auto writeInPlace = [&](std::ostream& stream) {
        write(stream);
        if (!stream.flush()) FailOn("write", path, errno);
    };
    if (path == kStandardOutput) {
        writeInPlace(std::cout);
    } else if (IsDevice(path)) {
        std::ofstream device(path, std::ios::binary);
        writeInPlace(device);
    } else {
        Draft draft(path);
        write(draft.Stream());
        draft.Commit();
    }
}

void WriteFile(const std::string& path, std::string_view text) {
    WriteFile(path, [text](std::ostream& stream) { stream << text; });
}

}  // namespace chika::bench
