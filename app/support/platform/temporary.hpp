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

    // Removes every temporary path, newest first. A folder is removed only if it is empty by then. It is safe to call
    // from a signal handler.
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
