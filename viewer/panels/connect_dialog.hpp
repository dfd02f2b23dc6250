#pragma once

#include "state/workspace.hpp"

namespace chika::viewer {

// Asks for the address of a running program.
class ConnectDialog {
public:
    void Show() { m_open = m_wantsFocus = true; }
    void Close() { m_open = false; }
    bool IsOpen() const { return m_open; }
    void Draw(Workspace& workspace);

private:
    bool m_open = false;
    bool m_wantsFocus = false;
    std::string m_address = "localhost:7350";
};

}  // namespace chika::viewer
