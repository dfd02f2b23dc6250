#pragma once

#include <stdexcept>

namespace chika::jobs {

class InvalidJobHandleError : public std::runtime_error {
public:
    InvalidJobHandleError()
        : std::runtime_error(
              "the job handle is invalid or stale: its job was refused, released or detached, or the job system was "
              "shut down") {}
};

class JobCancelledError : public std::runtime_error {
public:
    JobCancelledError() : std::runtime_error("the job was cancelled") {}
};

// What Wait throws for a job that called FailCurrentJob. Its text is the reason.
class JobFailedError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// For callers that cannot return an invalid handle, such as a coroutine that moves to another thread.
class JobRefusedError : public std::runtime_error {
public:
    JobRefusedError()
        : std::runtime_error(
              "a job was refused: the pool is full, memory was refused, or the job system is shut down") {}
};

// A call that could only hang or give a wrong result, as when a job waits for itself or calls Shutdown.
class JobUsageError : public std::logic_error {
public:
    using std::logic_error::logic_error;
};

}  // namespace chika::jobs
