// Values as one short line for people.
#pragma once

#include <hitchless/core/difference.hpp>

#include <string>

namespace hitchless::detail::comparing {

/// The key as a step of a path, by its name if the save or the options know one.
std::string step_text(KeyView key, const CompareOptions& options);

std::string value_text(const Place& value, const CompareOptions& options);

/// The same, but a long string or blob is shown from where it parts from `other`.
std::string value_text(const Place& value, const Place& other, const CompareOptions& options);

/// Such as "f32" or "map".
std::string_view type_word(const Type& type) noexcept;

}  // namespace hitchless::detail::comparing
