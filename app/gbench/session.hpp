#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <memory>
#include <string>
#include <type_traits>

namespace chika::bench {

// Google Benchmark calls a benchmark several times. This lives from the first call to the next benchmark's, so that its
// pool stays warm and no other pool exists meanwhile.
class Fixture {
public:
    virtual ~Fixture() = default;
    virtual void Measure(benchmark::State& state) = 0;
};

using FixtureFactory = std::function<std::unique_ptr<Fixture>()>;
// The class's namespace differs between releases of Google Benchmark.
using Registered = std::remove_pointer_t<decltype(benchmark::RegisterBenchmark("", +[](benchmark::State&) {}))>;

// It reports the process's CPU time. An exception fails it.
Registered& Register(const std::string& name, const FixtureFactory& create);

}  // namespace chika::bench
