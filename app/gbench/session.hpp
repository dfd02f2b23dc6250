#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <memory>
#include <string>

namespace chika::bench {

// Google Benchmark calls a benchmark several times. This lives from the first call to the next benchmark's, so that its
// pool stays warm and no other pool exists meanwhile.
class Fixture {
public:
    virtual ~Fixture() = default;
    virtual void Measure(benchmark::State& state) = 0;
};

// It reports the process's CPU time. An exception fails it.
benchmark::internal::Benchmark& Register(const std::string& name, std::function<std::unique_ptr<Fixture>()> create);

}  // namespace chika::bench
