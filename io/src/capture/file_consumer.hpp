#pragma once

#include <hitchless/core/detail/container/container_writer.hpp>

#include <optional>

#include "capture/part_consumer.hpp"

namespace hitchless::detail {

/// Turns a capture's parts into a save file, for a stream or a store.
class FileConsumer final : public PartConsumer {
 public:
  FileConsumer(Sink& sink, const SaveId& id, const WriteSettings& settings) noexcept
      : container_(sink, id, settings),
        streams_(settings.allocator),
        thumbnail_(settings.allocator) {}

  Result<bool> add(const Part& part) override;

  /// What came as parts with the thumbnail's role. Nothing if memory ran out for it.
  [[nodiscard]] std::span<const std::byte> thumbnail() const noexcept {
    return thumbnail_.span().first(has_lost_thumbnail_ ? 0 : thumbnail_.size());
  }
  /// For `finish`, once every part is added.
  [[nodiscard]] ContainerWriter& container() noexcept { return container_; }

 private:
  Result<void> add_bytes(const Part& part);

  ContainerWriter container_;
  Vector<std::optional<ContainerWriter::Stream>> streams_;
  std::optional<ContainerWriter::Carried> carried_;
  Bytes thumbnail_;
  bool has_lost_thumbnail_ = false;
};

}  // namespace hitchless::detail
