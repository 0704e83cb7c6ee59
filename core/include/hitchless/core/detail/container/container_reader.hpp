// Reads a save file. Exceptions from the seams pass through; see `without_exceptions`.
#pragma once

#include <hitchless/core/bytes.hpp>
#include <hitchless/core/detail/container/read_settings.hpp>
#include <hitchless/core/save.hpp>

#include <functional>

namespace hitchless::detail {

/// Reads the header, the trailer and the metadata, and nothing of the body. Needs no codec.
Result<SaveInfo> read_info(Source& source, const ReadSettings& settings, bool with_thumbnail);

/// As `Source::prefetch`.
using HasArrived = std::function<bool(std::uint64_t offset, std::uint64_t size)>;

/// Reads the directory and one section. Nothing if its bytes have not arrived.
Result<std::optional<Document>> read_section(Source& source, const ReadSettings& settings,
                                             const Key& id, const HasArrived& has_arrived);

/// Goes through a whole file, a block at a time, on one thread at a time. The source must outlive
/// it. After a failure it must only be destroyed.
class ContainerReader {
 public:
  enum class Goal : std::uint8_t {
    /// Checks every checksum, in the memory of one block, and decodes no section. Needs no codec
    /// and no key; with the right key it also authenticates.
    verify,
    load,
  };

  ContainerReader(Source& source, const ReadSettings& settings, Goal goal) noexcept;

  /// Reads and decodes one block, or with a job system a few for each thread. True once the goal is
  /// reached.
  Result<bool> step();
  /// All remaining steps.
  Result<void> run();
  /// From 0 to 1, never falling.
  [[nodiscard]] float progress() const noexcept;

  /// Once a load is done.
  [[nodiscard]] Save save() const noexcept;

 private:
  class State;
  Shared<State> state_;
};

}  // namespace hitchless::detail
