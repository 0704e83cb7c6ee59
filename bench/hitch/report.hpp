// The meter's three outputs. None holds text from the user.
#pragma once

#include <ostream>
#include <span>

#include "hitch/settings.hpp"

namespace hitch {

void print_table(std::ostream& out, std::span<const Measurement> runs, const Settings& settings);

/// One object for one run, an array of them for several.
void print_json(std::ostream& out, std::span<const Measurement> runs, const Settings& settings);

/// A panel for each run, all on one logarithmic scale.
void print_plot(std::ostream& out, std::span<const Measurement> runs, const Settings& settings);

}  // namespace hitch
