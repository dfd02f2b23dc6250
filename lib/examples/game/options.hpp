// The game's command line: words such as `lock` or `frames=60`.
#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace game {

inline constexpr const char* kUsage = R"(usage: example_game [WORD...]
  frames=N         how many to play (default: 600)
  workers=N        default: one for each core but one
  unpaced          does not pause between frames
  out=FILE         records the run
  live             waits for the viewer or `capture` on a port, which it prints
  scale=NAME:0.5   multiplies the work of that system
Problems to find:
  lock             the chunks of Fog all hold one mutex
  spike            Economy takes 25 ms in every 25th frame
  autosave         a job of 60 ms takes a worker away in every 25th frame
  dependency       Think waits for Economy, although they share no data
  uneven           one chunk of Move has most of its work
  mended           applies the usual remedy to that problem
)";

class Options {
public:
    // Throws std::invalid_argument for a word that it does not know.
    explicit Options(std::span<char*> words) {
        for (const std::string word : words) {
            const size_t equals = std::min(word.find('='), word.size());
            const std::string key = word.substr(0, equals);
            if (std::ranges::count(kKeys, key) == 0) throw std::invalid_argument(kUsage);
            m_values[key] = word.substr(std::min(equals + 1, word.size()));
        }
    }

    [[nodiscard]] bool Has(const std::string& key) const { return m_values.contains(key); }
    [[nodiscard]] bool Suffers(const std::string& problem) const { return Has(problem) && !Has("mended"); }
    [[nodiscard]] std::string Text(const std::string& key) const { return Has(key) ? m_values.at(key) : ""; }
    [[nodiscard]] uint32_t Number(const std::string& key, uint32_t otherwise) const {
        return Has(key) ? static_cast<uint32_t>(std::stoul(Text(key))) : otherwise;
    }
    [[nodiscard]] double ScaleOf(const std::string& system) const {
        return Text("scale").starts_with(system + ':') ? std::stod(Text("scale").substr(system.size() + 1)) : 1;
    }

private:
    static constexpr std::string_view kKeys[] = {"frames", "workers", "unpaced",  "out",        "live",   "scale",
                                                 "lock",   "spike",   "autosave", "dependency", "uneven", "mended"};

    std::map<std::string, std::string> m_values;
};

}  // namespace game
