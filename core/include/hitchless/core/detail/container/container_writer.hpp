// Turns buffers into a save file, front to back.
#pragma once

#include <hitchless/core/bytes.hpp>
#include <hitchless/core/codec.hpp>
#include <hitchless/core/detail/base/vector.hpp>
#include <hitchless/core/detail/write/buffer.hpp>
#include <hitchless/core/job_system.hpp>
#include <hitchless/core/limits.hpp>
#include <hitchless/core/metadata.hpp>
#include <hitchless/core/section.hpp>

#include <optional>

namespace hitchless::detail {

/// The size of blocks that do not come from a buffer.
inline constexpr std::size_t piece_size = std::size_t{64} << 10;

/// Told when the writer's own thread begins and ends regrouping and compressing a block.
class CompressionObserver {
 public:
  virtual void compression_began() = 0;
  virtual void compression_ended() = 0;

 protected:
  ~CompressionObserver() = default;
};

/// Something that the writer's thread can do while helpers encode.
class SideWork {
 public:
  /// Does about as much as goes with that many blocks.
  virtual void advance(std::size_t blocks) = 0;

 protected:
  ~SideWork() = default;
};

/// What it points to must outlive the writer.
struct WriteSettings {
  Limits limits = {};
  Allocator* allocator = nullptr;
  /// Null stores blocks as they are.
  const Codec* codec = nullptr;
  const Cipher* cipher = nullptr;
  FileKind kind = FileKind::save;
  bool regroup = true;
  /// Compresses carried blocks anew even where they have the codec already.
  bool recompress = false;
  CompressionObserver* observer = nullptr;
  JobSystem* jobs = nullptr;
  /// Spares helpers a copy of each buffer. The caller keeps what it has added until a `flush`,
  /// which it calls at the latest when `wants_more` stops holding.
  bool borrows_buffers = false;
};

/// For one thread at a time. It refuses what a reader with the same limits would. After a failure
/// it must only be destroyed. Exceptions from the seams pass through it.
class ContainerWriter {
 public:
  using Stream = std::uint32_t;

  /// Touches the sink first when there is a block to write.
  ContainerWriter(Sink& sink, const SaveId& id, const WriteSettings& settings) noexcept;

  /// Starts the root, a section or the game's metadata. Any number may be open together. A
  /// repeated one is reported by `finish`.
  Result<Stream> open(const StreamInfo& info);

  /// Writes the buffer as one block. With `last` it also closes the stream, which saves a block.
  Result<void> add(Stream stream, const Buffer& buffer, bool last = false);
  Result<void> close(Stream stream);

  /// Whether blocks wait to be encoded side by side, and more should join them before the `flush`.
  [[nodiscard]] bool wants_more() const noexcept;
  /// Encodes them, and so lets go of their bytes. They reach the sink by the end of `finish`.
  Result<void> flush(SideWork* meanwhile = nullptr);

  /// A section on its way into the file.
  struct Carried {
    explicit Carried(Section from) noexcept : section(std::move(from)) {}

    Section section;
    /// Its blocks, from the first call on.
    Shared<SectionData> blocks;
    std::size_t next_block = 0;
    Stream stream = 0;
  };
  /// Writes the next block. True once the whole section is written.
  Result<bool> carry(Carried& carried);

  /// Writes the tail. Every stream must be closed; a root that was never opened is empty. The id
  /// is the constructor's, not that of `metadata`. A thumbnail that would pass a limit is left out.
  /// Every kind of file but an ordinary save has a pack table.
  Result<void> finish(const Metadata& metadata, std::span<const std::byte> thumbnail,
                      std::span<const std::byte> pack_table = {});

  /// After `finish`.
  [[nodiscard]] bool has_thumbnail() const noexcept;
  /// Of the root and the sections, before compression.
  [[nodiscard]] std::uint64_t raw_bytes() const noexcept;
  /// All that the sink has taken.
  [[nodiscard]] std::uint64_t stored_bytes() const noexcept;

 private:
  class State;
  Shared<State> state_;
};

}  // namespace hitchless::detail
