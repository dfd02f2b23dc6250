# Dear ImGui has no build of its own. This gives a source tree of it the package that vcpkg would.
cmake_minimum_required(VERSION 3.25)
project(imgui LANGUAGES CXX)
find_package(glfw3 REQUIRED)

file(GLOB sources ${IMGUI_SOURCE}/*.cpp ${IMGUI_SOURCE}/misc/cpp/*.cpp ${IMGUI_SOURCE}/backends/imgui_impl_glfw.cpp
    ${IMGUI_SOURCE}/backends/imgui_impl_opengl3.cpp)
add_library(imgui STATIC ${sources})
target_include_directories(imgui PUBLIC $<BUILD_INTERFACE:${IMGUI_SOURCE}> $<INSTALL_INTERFACE:include>)
target_link_libraries(imgui PRIVATE glfw)
file(GLOB headers ${IMGUI_SOURCE}/*.h ${IMGUI_SOURCE}/misc/cpp/*.h ${IMGUI_SOURCE}/backends/*.h)
install(FILES ${headers} TYPE INCLUDE)
install(TARGETS imgui EXPORT imgui)
install(EXPORT imgui NAMESPACE imgui:: FILE imguiConfig.cmake DESTINATION lib/cmake/imgui)
