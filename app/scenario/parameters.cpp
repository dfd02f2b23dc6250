#include "scenario/parameters.hpp"

#include <fmt/format.h>

#include "support/error.hpp"
#include "support/json.hpp"
#include "support/json_writer.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

std::string WordAsJson(std::string_view word) {
    if (const auto number = ParseNumber(word)) return fmt::format("{}", *number);
    if (SameWord(word, "true")) return "true";
    if (SameWord(word, "false")) return "false";
    return JsonString(word);
}

}  // namespace

Sweep ParseSetting(std::string_view setting) {
    const auto refuse = [&] {
        return InputError(fmt::format("the setting {} is not KEY=VALUE or KEY=VALUE,VALUE", Quoted(setting)));
    };
    const size_t equals = setting.find('=');
    if (equals == std::string_view::npos) throw refuse();
    Sweep sweep{std::string(Trim(setting.substr(0, equals))), {}};
    const std::string_view values = Trim(setting.substr(equals + 1));

    if (values.find_first_of("[{\"") == 0) {
        const JsonDocument list(values[0] == '[' ? std::string(values) : fmt::format("[{}]", values), setting,
                                JsonDocument::Lines::Hidden);
        for (const JsonValue value : list.Root()) sweep.values.push_back(value.Dump());
    } else {
        for (const std::string_view word : Split(values, ',')) {
            if (word.empty()) throw refuse();
            // "count=1,000" would otherwise be a sweep over 1 and 0.
            if (word.size() > 1 && word[0] == '0' && word[1] >= '0' && word[1] <= '9') {
                throw InputError(
                    fmt::format("in the setting {}, commas separate the values of a sweep, and {} is not a number",
                                Quoted(setting), Quoted(word)));
            }
            sweep.values.push_back(WordAsJson(word));
        }
    }
    if (sweep.name.empty() || sweep.values.empty()) throw refuse();
    return sweep;
}

std::vector<Parameters> Combine(std::span<const Sweep> sweeps) {
    size_t count = 1;
    for (const Sweep& sweep : sweeps) count *= sweep.values.size();
    std::vector<Parameters> points(count);
    size_t stride = count;
    for (const Sweep& sweep : sweeps) {
        stride /= sweep.values.size();
        for (size_t i = 0; i < count; ++i) {
            points[i].push_back({sweep.name, sweep.values[i / stride % sweep.values.size()]});
        }
    }
    return points;
}

}  // namespace chika::bench
