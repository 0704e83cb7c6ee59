#pragma once

#include "hitch/workload.hpp"

namespace hitch {

/// Plays paced frames, saves several times meanwhile, and checks each save by loading it.
Measurement measure(Workload& workload, Mode mode, const Settings& settings);

}  // namespace hitch
