#pragma once

#include <atomic>
#include <string>

namespace chika::bench {

// A file or folder that is removed when this is destroyed, or when an interrupt ends the program. It need not exist.
// Make and destroy these on one thread.
class TemporaryPath {
public:
    explicit TemporaryPath(std::string path);
    ~TemporaryPath();
    TemporaryPath(const TemporaryPath&) = delete;
    TemporaryPath& operator=(const TemporaryPath&) = delete;

    const std::string& Get() const { return m_path; }

    // Safe in a signal handler. The newest goes first, and a folder only if it is then empty.
    static void RemoveAll();

private:
    std::string m_path;
    std::atomic<TemporaryPath*> m_older;
};

// The path for a file called `name`, in a new folder that only this user can enter.
class TemporaryFile {
public:
    explicit TemporaryFile(const std::string& name);

    const std::string& Path() const { return m_file.Get(); }

private:
    TemporaryPath m_folder;
    TemporaryPath m_file;
};

}  // namespace chika::bench
