// What the golden saves hold. Released saves are checked against it, so nothing here may change or
// go: new content belongs in a new save.
#pragma once

#include <hitchless/hitchless.hpp>

#include <string_view>

namespace golden {

/// Prints `what` and fails the program, unless it holds. Returns `holds`.
bool expect(bool holds, std::string_view what);

template <class T>
bool expect_success(const hitchless::Result<T>& result) {
  return result || expect(false, result.error().message());
}

/// Every type of value, in the root, in sections and in the game's metadata.
void write_values(hitchless::Capture& capture);
void check_values(const hitchless::Save& save);
/// What writing and reading those needs.
const hitchless::Context& context();

/// A world with an open scene and one that was left.
void write_scenes(hitchless::Capture& capture);
void check_scenes(const hitchless::Save& save);

/// Tables, histories, flags by name and wide text, which format 1 lacks.
void write_forms(hitchless::Capture& capture);
void check_forms(const hitchless::Save& save);

/// Shared, weak, raw and observed unique pointers.
void write_graphs(hitchless::Capture& capture);
void check_graphs(const hitchless::Save& save);

/// A block with every kind of column.
void write_columns(hitchless::Capture& capture);
void check_columns(const hitchless::Save& save);

/// An incremental save, which takes a folder.
void write_world(const std::string& folder);
void check_world(const std::string& folder);

}  // namespace golden
