#include <fcntl.h>
#include <io.h>

#include "cli/tests/program.hpp"

namespace chika::bench {
namespace {

std::vector<std::string> ProgramAndWords(std::string_view arguments) {
    std::vector<std::string> words{CHIKA_BENCH_PROGRAM};
    bool quoted = false;
    bool inWord = false;
    for (const char letter : arguments) {
        if (!quoted && std::string_view("$|<>\\\"*").find(letter) != std::string_view::npos) NeedPosix();
        const bool wasInWord = std::exchange(inWord, quoted || letter != ' ');
        if (inWord && !wasInWord) words.emplace_back();
        quoted ^= letter == '\'';
        if (inWord && letter != '\'') words.back() += letter;
    }
    return words;
}

}  // namespace

Program::Ran Program::Shell(const std::string& /*script*/) const {
    NeedPosix();
    return {};
}

// A child gets our folder and our stderr, so both are changed while it runs.
Program::Ran Program::Bench(const std::string& arguments) const {
    const std::vector<std::string> words = ProgramAndWords(arguments);
    const std::filesystem::path ownFolder = std::filesystem::current_path();
    std::filesystem::current_path(m_folder / ".");
    const int ownErrors = _dup(2);
    const int errors = _open(".stderr", _O_WRONLY | _O_CREAT | _O_TRUNC | _O_BINARY, 0600);
    _dup2(errors, 2);
    _close(errors);
    const ProcessResult result = RunProcess(words, {150e9});
    _dup2(ownErrors, 2);
    _close(ownErrors);
    std::filesystem::current_path(ownFolder);
    return {result.exitStatus.value_or(-1), result.output, ReadFile(m_folder / ".stderr")};
}

}  // namespace chika::bench
