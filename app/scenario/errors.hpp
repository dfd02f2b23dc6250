// Reading a scenario goes on past a mistake, so that one run of `validate` can list them all.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.hpp"
#include "support/json.hpp"

namespace chika::bench {

// A file with this many mistakes is probably not a scenario at all, so reading stops there.
inline constexpr size_t kMostErrors = 100;

// All the mistakes in a scenario. Its message is that of the first, and says how many more there are.
class ScenarioErrors : public InputError {
public:
    explicit ScenarioErrors(std::vector<std::string> messages);

    const std::vector<std::string>& Messages() const { return *m_messages; }

private:
    std::shared_ptr<const std::vector<std::string>> m_messages;  // shared, so that copying this cannot throw
};

class ErrorList {
public:
    // Calls `read`. If that throws an InputError, keeps its message and returns false.
    template <class Read>
    bool Attempt(const Read& read) {
        try {
            read();
            return true;
        } catch (const ScenarioErrors&) {
            throw;
        } catch (const InputError& error) {
            Add(error.what());
            return false;
        }
    }

    // Both overloads ignore a duplicate message, and throw ScenarioErrors once the list holds kMostErrors.
    void Add(std::string message);
    void Add(JsonValue place, std::string_view message);

    void ThrowIfAny() const;

private:
    std::vector<std::string> m_messages;
};

}  // namespace chika::bench
