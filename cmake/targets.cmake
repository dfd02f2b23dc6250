set(CHIKA_TEST_TIMEOUT 180 CACHE STRING "Seconds after which a test counts as hung")
mark_as_advanced(CHIKA_TEST_TIMEOUT)

# How an installed library or program names its own folder, to find the libraries near it.
if(APPLE)
    set(CHIKA_OWN_FOLDER @loader_path)
else()
    set(CHIKA_OWN_FOLDER $ORIGIN)
endif()

# The four kinds of target. Every flag here is private, so a user's build inherits none.

function(chika_configure target)
    target_compile_features(${target} PUBLIC cxx_std_20)
    set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
    if(MSVC)
        # The sources are UTF-8, and use the standard C library.
        target_compile_options(${target} PRIVATE /utf-8 $<$<CXX_COMPILER_ID:MSVC>:/Zc:preprocessor>)
        target_compile_definitions(${target} PRIVATE _CRT_SECURE_NO_WARNINGS)
    endif()
    if(CHIKA_WERROR AND MSVC)
        target_compile_options(${target} PRIVATE /W3 /WX)
    elseif(CHIKA_WERROR)
        target_compile_options(${target} PRIVATE -Wall -Wextra -Werror)
    endif()
    if(CHIKA_SANITIZE)
        target_compile_options(${target} PRIVATE
            -fsanitize=${CHIKA_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
        target_link_options(${target} PRIVATE -fsanitize=${CHIKA_SANITIZE})
        target_compile_definitions(${target} PRIVATE CHIKA_CHECKED)
    endif()
    get_target_property(type ${target} TYPE)
    if(CHIKA_BUILD_TESTS AND CHIKA_SANITIZE MATCHES thread AND type STREQUAL EXECUTABLE)
        target_link_libraries(${target} PRIVATE tsan_exception_counts)
    endif()
    # Headers dominate compile and lint time, so each target is one translation unit.
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${CHIKA_UNITY} UNITY_BUILD_BATCH_SIZE 0)
    # Such a unit can have more sections than a plain object file holds on Windows.
    if(MSVC)
        target_compile_options(${target} PRIVATE /bigobj)
    elseif(MINGW)
        target_compile_options(${target} PRIVATE -Wa,-mbig-obj)
    endif()
endfunction()

# As most engines compile.
function(chika_without_exceptions target)
    if(MSVC)
        target_compile_options(${target} PRIVATE /EHs-c- /GR- /D_HAS_EXCEPTIONS=0)
    else()
        target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions -fno-rtti>)
    endif()
endfunction()

# chika_library(jobs SOURCE...): the installed library chika::jobs, with public headers in include/.
function(chika_library name)
    set(target chika_${name})
    add_library(${target} ${ARGN})
    add_library(chika::${name} ALIAS ${target})
    chika_configure(${target})
    target_include_directories(${target}
        PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
        PRIVATE src)
    set_target_properties(${target} PROPERTIES
        EXPORT_NAME ${name}
        VERSION ${PROJECT_VERSION}
        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
        CXX_VISIBILITY_PRESET default # whatever a parent project prefers
        WINDOWS_EXPORT_ALL_SYMBOLS ON)
    if(NOT CHIKA_EXCEPTIONS AND name MATCHES "^(jobs|profiler)$")
        chika_without_exceptions(${target})
    endif()
    get_target_property(position_independent ${target} POSITION_INDEPENDENT_CODE)
    if(position_independent AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
        # Otherwise GCC inlines none of the library's functions into another.
        target_compile_options(${target} PRIVATE -fno-semantic-interposition)
    endif()
endfunction()

# Optimising sanitized code takes minutes, and the programs' tests do not run long enough to repay them.
function(chika_configure_program_code target)
    chika_configure(${target})
    if(CHIKA_SANITIZE AND NOT CHIKA_SANITIZE MATCHES fuzzer)
        target_compile_options(${target} PRIVATE -O0)
    endif()
endfunction()

# chika_module(TARGET SOURCE...): a part of a program, included as "<folder>/<header>".
function(chika_module target)
    add_library(${target} STATIC ${ARGN})
    chika_configure_program_code(${target})
    # A link for each module, so that including a part one does not depend on fails to compile.
    get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/include)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR}/include/${folder} SYMBOLIC)
    target_include_directories(${target} PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/include)
endfunction()

# chika_program(TARGET SOURCE...): an executable in <build>/bin.
function(chika_program target)
    add_executable(${target} ${ARGN})
    chika_configure_program_code(${target})
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endfunction()

# chika_test(TARGET SOURCES file... LINK target... [OPTIMIZED]): a GoogleTest program.
# Test code is built without optimisation, which is several times quicker, unless it asks.
function(chika_test target)
    if(NOT CHIKA_BUILD_TESTS)
        return()
    endif()
    cmake_parse_arguments(PARSE_ARGV 1 arg "OPTIMIZED" "" "SOURCES;LINK")
    add_executable(${target} ${arg_SOURCES})
    chika_configure(${target})
    if(NOT arg_OPTIMIZED AND NOT MSVC)
        target_compile_options(${target} PRIVATE -O0)
    endif()
    # As DLLs, gmock and gtest_main each hold a copy of GoogleTest. A program that linked both would find no tests.
    target_link_libraries(${target} PRIVATE ${arg_LINK} GTest::gmock_main)
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
        PROPERTIES TIMEOUT ${CHIKA_TEST_TIMEOUT} LABELS ${target})
endfunction()
