// What the examples share: a check, and their command line.
#pragma once

#include <chika/profiler.hpp>

#include <cstdio>
#include <filesystem>
#include <span>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace example {

inline void Expect(bool holds, const char* claim) {
    if (!holds) throw std::runtime_error(std::string("expected that ") + claim);
}

// Records the part of a program that is worth looking at, if the user gave a file.
class Tracing {
public:
    explicit Tracing(std::filesystem::path file) : m_file(std::move(file)) {}

    template <class Part>
    void Record(Part part) const {
        if (!m_file.empty()) chika::profiler::StartCapture();
        part();
        if (m_file.empty()) return;
        chika::profiler::StopCapture();
        chika::profiler::WriteTrace(chika::profiler::Snapshot(), m_file);
    }

private:
    std::filesystem::path m_file;
};

inline int Main(std::span<char*> arguments, void (*run)(const Tracing&)) {
    const bool traced = arguments.size() == 3 && arguments[1] == std::string_view("--trace");
    if (arguments.size() != 1 && !traced) {
        std::fprintf(stderr, "usage: %s [--trace FILE]\n", arguments[0]);
        return 2;
    }
    try {
        run(Tracing(traced ? arguments[2] : ""));
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}

}  // namespace example
