#include "support/files.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "support/error.hpp"
#include "support/platform/system.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void FailOn(std::string_view verb, const std::string& path, int error) {
    throw InputError(fmt::format("cannot {} '{}': {}", verb, Printable(path), std::strerror(error)));
}

std::string ReadAll(std::istream& file, const std::string& path, uintmax_t expectedSize) {
    const auto checkSize = [&](uintmax_t size) {
        if (size <= kMaxFileBytes) return;
        throw InputError(fmt::format("'{}' is larger than the limit of {} MiB", Printable(path), kMaxFileBytes >> 20));
    };
    checkSize(expectedSize);
    std::string text;
    text.reserve(expectedSize);
    char block[1 << 16];
    while (file.read(block, sizeof block).gcount() > 0) {
        checkSize(text.size() + file.gcount());
        text.append(block, file.gcount());
    }
    if (file.bad()) FailOn("read", path, errno);
    return text;
}

}  // namespace

DraftFile::DraftFile(std::string path) : m_path(std::move(path)) {
    if (!IsWritable(m_path) && errno != ENOENT) FailOn("write", m_path, errno);
    if (IsDevice(m_path)) return;
    std::error_code error;
    const fs::path destination = fs::weakly_canonical(PathOf(m_path), error);
    if (error || m_path.empty()) FailOn("write", m_path, error ? error.default_error_condition().value() : ENOENT);
    if (fs::is_directory(destination, error) || !destination.has_filename()) FailOn("write", m_path, EISDIR);
    m_destination = destination.string();
    const std::string name = fmt::format(".chikajobs-{}.tmp{}", OwnProcessId(), PathOf(m_path).extension().string());
    m_draft.emplace((destination.parent_path() / name).string());
    if (!std::ofstream(Path())) FailOn("write", m_path, errno);
}

void DraftFile::Commit() const {
    if (!m_draft) return;
    std::error_code error;
    const fs::file_status old = fs::status(PathOf(m_destination), error);
    if (!error) fs::permissions(PathOf(Path()), old.permissions(), error);
    fs::rename(PathOf(Path()), PathOf(m_destination), error);
    if (error) FailOn("write", m_path, error.default_error_condition().value());
}

std::string ReadFile(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) FailOn("read", path, errno);
    std::error_code sizeUnknown;
    const uintmax_t size = fs::file_size(PathOf(path), sizeUnknown);
    return ReadAll(file, path, sizeUnknown ? 0 : size);
}

std::string ReadStandardInput() {
    return ReadAll(std::cin, "stdin", 0);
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
