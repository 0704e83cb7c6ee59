// A game that uses what the user docs show, and nothing else. A change that makes it fail breaks
// users' programs, and needs its upgrade step in CHANGELOG.md.
#pragma once

#include <hitchless/hitchless.hpp>

#define CHECK(...) api::check(static_cast<bool>(__VA_ARGS__), __FILE__, __LINE__, #__VA_ARGS__)

namespace api {

using namespace hitchless;
using namespace std::chrono_literals;

/// Ends the program unless it holds.
void check(bool holds, const char* file, int line, const char* text);

inline constexpr std::array picture{std::byte{1}, std::byte{2}, std::byte{3}};

inline void write_gold(Writer& out) { out.write("gold", 7); }

inline bool has_gold(const Result<Save>& save) { return save && save->root().get("gold", 0) == 7; }

void use_entt();
void use_glm();
void use_graphs();
void use_json();
void use_scenes();
void use_seams();
void use_store();
void use_streams();
void use_tools();
void use_values();
void use_worlds();

}  // namespace api
