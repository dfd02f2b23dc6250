#pragma once

#include <stdexcept>

namespace chika::bench {

// A mistake that the user can correct, such as a bad file, value or path. The message says where it is and how to
// correct it. Code that reads input throws only this type, and the program then exits with status 2.
class InputError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

}  // namespace chika::bench
