// Whole files. Every failure is an InputError that names the path.
#pragma once

#include <cstddef>
#include <functional>
#include <iosfwd>
#include <string>
#include <string_view>

namespace chika::bench {

inline constexpr size_t kMaxFileBytes = size_t{512} << 20;
// As an output path: standard output.
inline constexpr std::string_view kStandardOutput = "-";

std::string ReadFile(const std::string& path);

// Refuses now a path that WriteFile would refuse later. Leaves nothing behind.
void CheckWritable(const std::string& path);

// Replaces the file in one step, so that it is never seen half written.
void WriteFile(const std::string& path, const std::function<void(std::ostream&)>& write);
void WriteFile(const std::string& path, std::string_view text);

}  // namespace chika::bench
