chika_module(viewer_window application.cpp fonts.cpp imgui_versions.cpp input.cpp screenshot.cpp window.cpp)
target_link_libraries(viewer_window PUBLIC viewer_panels PRIVATE glfw OpenGL::GL Fontconfig::Fontconfig PNG::PNG)
target_compile_definitions(viewer_window PRIVATE GLFW_INCLUDE_GLEXT)
