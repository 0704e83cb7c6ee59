// What the examples that run in a terminal share: their options, and stopping at an error.
#pragma once

#include <hitchless/core/result.hpp>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <iostream>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

namespace example {

[[noreturn]] inline void stop(std::string_view reason) {
  std::cerr << "error: " << reason << '\n';
  std::exit(EXIT_FAILURE);
}

/// A small game can afford to stop at any error.
template <class T>
T checked(hitchless::Result<T> result) {
  if (!result) stop(result.error().message());
  if constexpr (!std::is_void_v<T>) return *std::move(result);
}

struct Option {
  std::string_view flag;
  /// A `bool` is set by the flag alone. Text must be given.
  std::variant<bool*, std::string_view*, std::uint64_t*, std::optional<std::uint64_t>*> target;
};

/// Takes the arguments of `main`. At a wrong one it stops, and prints `usage`.
inline void parse(int count, char** arguments, std::string_view usage,
                  std::initializer_list<Option> options) {
  const auto refuse = [&](std::string_view flag, std::string_view problem) {
    stop(std::string(flag).append(problem).append("\nusage: ").append(usage));
  };
  const std::span words(arguments, static_cast<std::size_t>(count));
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string_view flag = words[i];
    const auto* option = std::find_if(options.begin(), options.end(),
                                      [&](const Option& one) { return one.flag == flag; });
    if (option == options.end()) refuse(flag, " is not an option");
    const auto text = [&] { return std::string_view(++i < words.size() ? words[i] : ""); };
    const auto read = [&]<class T>(T* target) {
      if constexpr (std::is_same_v<T, bool>) {
        *target = true;
      } else if constexpr (std::is_same_v<T, std::string_view>) {
        *target = text();
      } else {
        const std::string_view digits = text();
        std::uint64_t number = 0;
        const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), number);
        if (parsed.ec != std::errc() || parsed.ptr != digits.data() + digits.size())
          refuse(flag, " needs a whole number");
        *target = number;
      }
    };
    std::visit(read, option->target);
  }
  for (const Option& option : options) {
    const auto* text = std::get_if<std::string_view*>(&option.target);
    if (text != nullptr && (*text)->empty()) refuse(option.flag, " needs a value");
  }
}

}  // namespace example
