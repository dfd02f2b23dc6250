// A structured binding must name every member, so one more would break the programs that bind a released struct.
// For a struct with BoundMembers, it names only those.
#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

namespace chika::trace {
namespace detail {

template <class T>
concept HasBoundMembers = std::is_same_v<T, std::remove_cv_t<T>> && requires { typename T::BoundMembers; };

template <auto... members>
struct Members {
    static constexpr std::tuple kPointers{members...};
};

}  // namespace detail

template <size_t index, class T>
    requires detail::HasBoundMembers<std::remove_cvref_t<T>>
constexpr auto&& get(T&& value) {
    return std::forward<T>(value).*std::get<index>(std::remove_cvref_t<T>::BoundMembers::kPointers);
}

}  // namespace chika::trace

template <chika::trace::detail::HasBoundMembers T>
struct std::tuple_size<T> : std::tuple_size<decltype(T::BoundMembers::kPointers)> {};

template <size_t index, chika::trace::detail::HasBoundMembers T>
struct std::tuple_element<index, T> : std::remove_reference<decltype(chika::trace::get<index>(std::declval<T&>()))> {};
