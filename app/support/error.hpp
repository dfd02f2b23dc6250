#pragma once

#include <stdexcept>

namespace chika::bench {

// Something that the user can put right: a file, a value or a path. The message says where and how. Readers throw
// nothing else, and the program exits with status 2.
class InputError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

}  // namespace chika::bench
