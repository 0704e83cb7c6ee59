// Every family's mapping.
#pragma once

#include <hitchless/core/detail/describe/map_declared.hpp>
#include <hitchless/core/detail/describe/tables.hpp>
#include <hitchless/core/detail/mapping/map_containers.hpp>
#include <hitchless/core/detail/mapping/map_enum.hpp>
#include <hitchless/core/detail/mapping/map_fixed_array.hpp>
#include <hitchless/core/detail/mapping/map_formatter.hpp>
#include <hitchless/core/detail/mapping/map_number.hpp>
#include <hitchless/core/detail/mapping/map_optional.hpp>
#include <hitchless/core/detail/mapping/map_polymorphic.hpp>
#include <hitchless/core/detail/mapping/map_record.hpp>
#include <hitchless/core/detail/mapping/map_text.hpp>
#include <hitchless/core/detail/mapping/map_variant.hpp>

namespace hitchless::detail {

/// Which object types can be saved is settled in `Mapping`, where the error can say what to do.
template <class T>
concept Savable = std::is_object_v<T>;

template <class T>
concept Loadable = Savable<T> && !std::is_const_v<T>;

}  // namespace hitchless::detail
