#include "cli/tests/program.hpp"

namespace chika::bench {

Program::Ran Program::Shell(const std::string& script) const {
    const std::string whole = "bench=$1; cd \"$2\" && { " + script + "\n} 2>.stderr";
    const ProcessResult result = RunProcess({"sh", "-c", whole, "sh", CHIKA_BENCH_PROGRAM, m_folder / "."}, {150e9});
    return {result.exitStatus.value_or(-1), result.output, ReadFile(m_folder / ".stderr")};
}

Program::Ran Program::Bench(const std::string& arguments) const {
    return Shell("\"$bench\" " + arguments);
}

}  // namespace chika::bench
