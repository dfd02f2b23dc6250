#include "window/screenshot.hpp"

#include <GLFW/glfw3.h>
#include <png.h>

#include <stdexcept>
#include <vector>

namespace chika::viewer {
namespace {

template <class Function>
Function GlFunction(const char* name) {
    return reinterpret_cast<Function>(glfwGetProcAddress(name));
}

// From rows of RGB, the bottom one first.
std::string EncodePng(const std::vector<unsigned char>& pixels, int width, int height) {
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    image.width = width;
    image.height = height;
    image.format = PNG_FORMAT_RGB;
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    std::string png(size, 0);
    if (png_image_write_to_memory(&image, png.data(), &size, 0, pixels.data(), -width * 3, nullptr) == 0) {
        throw std::runtime_error(std::string("the picture cannot be encoded: ") + image.message);
    }
    png.resize(size);
    return png;
}

}  // namespace

// Through a framebuffer of its own, since a hidden or covered window need not keep its pixels.
std::string RasteriseToPng(const Window& window) {
    const auto [width, height] = window.Pixels();
    GLuint texture = 0;
    GLuint framebuffer = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    GlFunction<PFNGLGENFRAMEBUFFERSPROC>("glGenFramebuffers")(1, &framebuffer);
    GlFunction<PFNGLBINDFRAMEBUFFERPROC>("glBindFramebuffer")(GL_FRAMEBUFFER, framebuffer);
    GlFunction<PFNGLFRAMEBUFFERTEXTURE2DPROC>("glFramebufferTexture2D")(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0,
                                                                        GL_TEXTURE_2D, texture, 0);
    const GLenum status = GlFunction<PFNGLCHECKFRAMEBUFFERSTATUSPROC>("glCheckFramebufferStatus")(GL_FRAMEBUFFER);
    if (status != GL_FRAMEBUFFER_COMPLETE) throw std::runtime_error("OpenGL cannot draw a picture of this size");
    window.Rasterise();

    std::vector<unsigned char> pixels(static_cast<size_t>(width) * height * 3);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(0, 0, width, height, GL_RGB, GL_UNSIGNED_BYTE, pixels.data());
    GlFunction<PFNGLDELETEFRAMEBUFFERSPROC>("glDeleteFramebuffers")(1, &framebuffer);
    glDeleteTextures(1, &texture);
    return EncodePng(pixels, width, height);
}

}  // namespace chika::viewer
