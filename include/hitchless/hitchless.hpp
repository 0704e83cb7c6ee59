// What most games need: describing, saving and loading values, and the store. Storages, ciphers,
// scenes and the mapping of GLM have headers of their own.
#pragma once

#include <hitchless/config.hpp>
#include <hitchless/core/complete.hpp>
#include <hitchless/core/data_version.hpp>
#include <hitchless/core/declare.hpp>
#include <hitchless/core/fields.hpp>
#include <hitchless/core/game_types.hpp>
#include <hitchless/core/load_report.hpp>
#include <hitchless/core/reader.hpp>
#include <hitchless/core/type_registry.hpp>
#include <hitchless/io/autosave_timer.hpp>
#include <hitchless/io/capture_profile.hpp>
#include <hitchless/io/checkpoints.hpp>
#include <hitchless/io/save_folder.hpp>
#include <hitchless/io/save_store.hpp>
#include <hitchless/io/streams.hpp>
#include <hitchless/writer.hpp>
