// Saves without a store, and messages.
#include <hitchless/io/framing.hpp>
#include <hitchless/io/message.hpp>
#include <hitchless/io/range_capture.hpp>

#include <sstream>

#include "api/api.hpp"

namespace api::streams {
namespace {

constexpr Limits limits{.max_file_size = 1 << 20,
                        .max_decoded_size = 1 << 20,
                        .max_metadata_size = 1 << 16,
                        .max_depth = 16,
                        .max_elements = 1000,
                        .max_sections = 16};

void use_sections() {
  const Result<Section> level = capture_section("level", {.data_version = 4}, write_gold);
  CHECK(level->id() == Key("level") && level->data_version() == 4 && level->size() > 0);
  const Result<Document> decoded = level->decode();
  CHECK(decoded->root().contains("gold") && decoded->data_version() == 4 && decoded->size() > 0);

  const std::vector units{1, 2, 3};
  RangeCapture range(units, {.check_announcements = true, .clock = nullptr, .allocator = nullptr});
  CHECK(range.reserve(3));
  const SnapshotOptions memory{.limits = limits, .allocator = nullptr, .clock = nullptr};
  const Result<Save> save = snapshot({}, memory, [&](Capture& capture) {
    write_gold(capture.root());
    capture.carry(*level);
    capture.section("plain", write_gold);
    capture.section("versioned", 5, write_gold);
    SectionWriter open = capture.begin_section("open", 6);
    write_gold(open.writer());
    open.finish();
    range.begin(capture.begin_section("army"), "units");
    range.announce(1);
    range.announce(std::array<std::size_t, 2>{1, 2});
    CHECK(range.running() && range.progress() < 1);
    range.step(1ms);
    range.finish();
    range.cancel();
  });
  CHECK(save->sections().size() == 5 && save->find_section("open")->data_version() == 6);
  CHECK(save->section("army")->get("units", std::vector<int>()) == units);
  CHECK(save->section_document("plain"));
  CHECK(has_gold(snapshot([&](Capture& capture) { capture.carry(*save); })));
  CHECK(!snapshot([](Capture& capture) { capture.fail({ErrorCode::io, "no"}); }));
  CHECK(!snapshot([](Writer& out) { out.fail({ErrorCode::io, "no"}); }));
}

void use_files() {
  const StreamOptions stream{.compress = true,
                             .codec = zstd_codec(3),
                             .cipher = nullptr,
                             .buffer_size = 4096,
                             .limits = limits,
                             .allocator = nullptr,
                             .clock = nullptr};
  const LoadOptions load{.codec = nullptr,
                         .cipher = nullptr,
                         .accept_unencrypted = true,
                         .decode = Decode::root_only,
                         .limits = limits,
                         .allocator = nullptr,
                         .clock = nullptr};
  std::stringstream file;
  CHECK(save_to(file, {.title = "Title"}, stream, write_gold));
  const std::string text = file.str();
  const auto bytes = std::as_bytes(std::span(text));
  SpanSource source(bytes);
  const Result<SaveInfo> info = load_info_from(source);
  CHECK(info->metadata().title == "Title" && verify_checksums(source));
  CHECK(has_gold(load_from(bytes, load)) && has_gold(load_from(source)));

  std::stringstream copy;
  OstreamSink sink(copy);
  CHECK(save_to(sink, *load_from(file)) && sink.flush());
  std::optional<IstreamSource> copied = IstreamSource::over(copy);
  CHECK(copied && has_gold(load_from(*copied)));
}

void use_messages() {
  MessageEncoder encoder({.data_version = 1,
                          .record_names = true,
                          .context = nullptr,
                          .allocator = nullptr,
                          .limits = limits});
  CHECK(encoder.encode(write_gold));
  const MessageEncoder::Body body = *encoder.encode("gold", 7);
  std::ostringstream wire;
  OstreamSink sink(wire);
  CHECK(write_frame(sink, body) && FrameDecoder::default_max_size < max_frame_size);
  const std::string sent = wire.str();
  const FramePrefix prefix(static_cast<std::uint32_t>(body.size()));
  CHECK(prefix.bytes().size() + body.size() == sent.size());

  FrameDecoder decoder(1000);
  auto input = std::as_bytes(std::span(sent));
  const std::optional<FrameDecoder::Frame> frame = *decoder.next(input);
  const Result<Document> message = decode_message(*frame, limits, nullptr);
  CHECK(message->root().get("gold", 0) == 7 && decoder.finish());
}

}  // namespace
}  // namespace api::streams

void api::use_streams() {
  streams::use_sections();
  streams::use_files();
  streams::use_messages();
}
