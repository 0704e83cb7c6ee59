// A save while it is being written.
#pragma once

#include <hitchless/core/section.hpp>
#include <hitchless/writer.hpp>

#include <concepts>

namespace hitchless {

class Save;

namespace detail {

class Capturer;
class CaptureTarget;

}  // namespace detail

inline namespace HITCHLESS_BACKEND_NAMESPACE {

/// One open section, which may stay open over frames. For one thread at a time. Destroying it
/// unfinished fails the whole save.
class SectionWriter {
 public:
  SectionWriter(SectionWriter&& other) noexcept;
  SectionWriter& operator=(SectionWriter&& other) noexcept;
  ~SectionWriter();

  /// Valid until this object moves or dies. Once the section is finished it drops what it is given.
  [[nodiscard]] Writer& writer() noexcept { return writer_; }

  /// Not from inside one of the writer's scopes. A second call does nothing.
  void finish();

 private:
  friend class Capture;

  /// It has no writer until it is assigned to.
  SectionWriter() noexcept {}  // NOLINT(modernize-use-equals-default): that would be deleted
  SectionWriter(detail::CaptureTarget* target, const detail::StreamInfo& stream,
                const detail::EncoderSettings& settings);
  void bind() noexcept;
  void abandon() noexcept;

  detail::CaptureTarget* target_ = nullptr;
  detail::Encoder* encoder_ = nullptr;
  detail::EncoderSettings settings_;
  // `bind` makes these anew, and neither owns anything. std::optional is slow to compile.
  union {
    /// Takes the writes while there is no other encoder.
    detail::Encoder discard_;  // NOLINT(*-identifier-naming): it is private
  };
  union {
    Writer writer_;  // NOLINT(*-identifier-naming): it is private
  };
};

/// One save being written. Nothing here returns an error: the first failure becomes the result of
/// the save. `section`, `begin_section`, `carry(Section)`, `remove`, `game_metadata` and `fail` may
/// be called from any threads at the same time; the rest is for one thread, and `finish` and
/// `cancel` come after all other calls have returned. Destroying it unfinished fails the save.
class Capture {
 public:
  /// Without a target it drops everything.
  Capture(detail::CaptureTarget* target, const detail::EncoderSettings& settings) noexcept;

  Capture(Capture&& other) noexcept;
  Capture& operator=(Capture&& other) noexcept;
  ~Capture();

  /// Valid until this object moves or dies.
  [[nodiscard]] Writer& root();

  /// Writes a whole section now. An id may be used once in a save.
  template <std::invocable<Writer&> Write>
  void section(const Key& id, Write&& write) {
    fill(begin_section(id), write);
  }
  template <std::invocable<Writer&> Write>
  void section(const Key& id, std::uint32_t data_version, Write&& write) {
    fill(begin_section(id, data_version), write);
  }

  /// The save is complete once the capture and all such sections are finished.
  [[nodiscard]] SectionWriter begin_section(const Key& id);
  [[nodiscard]] SectionWriter begin_section(const Key& id, std::uint32_t data_version);

  /// Puts in a section as it is, without decoding or copying it now.
  void carry(const Section& section);
  /// The same for the root, the sections and the game's metadata of a loaded save or a snapshot.
  void carry(const Save& save);

  /// For `SaveStore::save_changes`: the save will not have this section, which need not exist.
  void remove(const Key& id);

  /// The game's own data for menus, which a listing reads. Once in a save.
  template <std::invocable<Writer&> Write>
  void game_metadata(Write&& write) {
    fill(begin({detail::StreamRole::game_data, {}, settings_.data_version}), write);
  }

  /// Makes `error` the result, unless there is a failure already. The capture must still be ended.
  void fail(const Error& error) noexcept;

  /// Each ends the capture, and does nothing if it has ended. Not from inside a scope of the root.
  void finish();
  void cancel() noexcept;

 private:
  friend class detail::Capturer;

  [[nodiscard]] bool is_snapshot() const noexcept;
  template <class Write>
  static void fill(SectionWriter section, Write& write) {
    write(section.writer());
    section.finish();
  }
  SectionWriter begin(const detail::StreamInfo& stream, std::string_view name = {});
  void abandon() noexcept;

  detail::CaptureTarget* target_ = nullptr;
  detail::EncoderSettings settings_;
  SectionWriter root_;
  bool opened_root_ = false;
  bool carried_root_ = false;
};

/// What every function that saves takes. A generic lambda is given the `Writer`.
template <class Write>
concept SaveCallback = std::invocable<Write&, Writer&> || std::invocable<Write&, Capture&>;

}  // namespace HITCHLESS_BACKEND_NAMESPACE

namespace detail {

/// Runs the callback and finishes the capture.
template <SaveCallback Write>
void run_capture(Capture& capture, Write& write) {
  if constexpr (std::invocable<Write&, Writer&>) {
    write(capture.root());
  } else {
    write(capture);
  }
  capture.finish();
}

}  // namespace detail
}  // namespace hitchless
