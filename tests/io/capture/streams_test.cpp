#include <hitchless/core/detail/container/container_reader.hpp>

#include <gtest/gtest.h>

#include <fstream>
#include <sstream>

#include "reference_fields.hpp"
#include "support/save_bytes.hpp"
#include "support/store_helpers.hpp"

#if !HITCHLESS_BACKEND_SAFE
#include <thread>
#endif

namespace hitchless::test::streams {
namespace {

using World = std::vector<reference::Entity>;
using std::chrono::seconds;

/// A pipe: it cannot seek.
struct Pipe final : std::stringbuf {
  pos_type seekoff(off_type, std::ios::seekdir, std::ios::openmode) override { return {-1}; }
  pos_type seekpos(pos_type, std::ios::openmode) override { return {-1}; }
};

struct CountingSink final : Sink {
  Result<void> append(std::span<const std::byte> bytes) override {
    size += bytes.size();
    if (size > room) return Error(ErrorCode::storage_full, "no room");
    return {};
  }

  std::size_t size = 0;
  std::size_t room = SIZE_MAX;
};

SaveBytes saved_world(const World& world, const StreamOptions& stream = {}) {
  return saved_bytes({}, stream, [&](Writer& out) { out.write("world", world); });
}

World world_in(const Reader& in) { return in.get("world", World()); }

TEST(Streams, ALongListIsRegroupedThoughItFitsTheBufferInHand) {
  const std::vector<std::uint32_t> numbers(detail::min_packed_run, 7);
  const auto codec = std::make_shared<RunLengthCodec>();
  const SaveBytes file = saved_bytes({}, {.codec = codec}, [&](Writer& out) {
    out.write("short", std::vector<std::uint32_t>(1));
    out.write("long", numbers);
  });
  EXPECT_TRUE(blocks_in(file).front().header.regrouped);
  const Save save = *load_from(file, {.codec = codec});
  EXPECT_EQ(save.root().get("long", std::vector<std::uint32_t>()), numbers);
}

std::string outcome_of(void (*write)(Capture&)) {
  VectorSink sink;
  std::string written = outcome(save_to(sink, write));
  EXPECT_EQ(outcome(snapshot(write)), written);
  EXPECT_EQ(static_cast<bool>(load_from(sink.bytes)), written == "ok");
  return written;
}

TEST(Streams, MetadataComesBack) {
  SetClock clock;
  clock.time = Timestamp(seconds(1000));
  const SaveBytes thumbnail(70'000, std::byte{7});
  const SaveOptions options{.title = "Zoë",
                            .game_version = "1.2",
                            .scene_name = "docks",
                            .play_time = seconds(90),
                            .parent = {{0xAB, 1}},
                            .data_version = 3,
                            .thumbnail = thumbnail,
                            .playthrough = "rogue"};
  const SaveBytes file = saved_bytes(options, {.clock = &clock}, [](Capture& capture) {
    capture.game_metadata([](Writer& out) { out.write("chapter", 4); });
  });
  clock.time += seconds(5);
  const Save save = *load_from(file, {.clock = &clock});
  EXPECT_TRUE(save.metadata().id);
  EXPECT_EQ(save.metadata(),
            (Metadata{save.metadata().id, options.parent, 0, SaveKind::manual,
                      Timestamp(seconds(1000)), seconds(90), "Zoë", "1.2", "docks", "rogue", 3}));
  EXPECT_EQ(to_string(save.metadata().parent), "ab010000000000000000000000000000");
  EXPECT_EQ(SaveBytes(save.thumbnail().begin(), save.thumbnail().end()), thumbnail);
  EXPECT_EQ(save.game_metadata().get("chapter", 0), 4);
  EXPECT_EQ(save.root().data_version(), 3U);
  EXPECT_TRUE(save.time_since_saved() == seconds(5));
  clock.time -= seconds(500);
  EXPECT_EQ((*load_from(file, {.clock = &clock})).time_since_saved().count(), 0);
}

TEST(Streams, SavesSnapshotsAndSectionsInheritTheGamesVersion) {
  const auto nothing = [](Writer&) {};
  const GameVersion version(5);
  EXPECT_EQ((*load_from(saved_bytes({}, {}, nothing))).root_document().data_version(), 5U);
  EXPECT_EQ((*snapshot(nothing)).root_document().data_version(), 5U);
  EXPECT_EQ((*snapshot({.data_version = 2}, nothing)).root_document().data_version(), 2U);
  EXPECT_EQ(capture_section("s", {}, nothing)->data_version(), 5U);
  SaveStore store = StoreDisk().open();
  store.save("a", nothing);
  EXPECT_EQ((*store.load("a")).root_document().data_version(), 5U);
}

TEST(Streams, WorkWithAndWithoutSeeking) {
  const World world = reference::make_world(300);
  Pipe pipe;
  std::stringbuf seekable;
  for (std::stringbuf* buffer : std::array<std::stringbuf*, 2>{&pipe, &seekable}) {
    std::iostream stream(buffer);
    stream << 'x';
    ASSERT_TRUE(save_to(stream, [&](auto& out) { out.write("world", world); }));
    EXPECT_EQ(stream.get(), 'x');
    const Save save = *load_from(stream);
    EXPECT_TRUE(world_in(save.root()) == world);
  }
  std::iostream endless(&pipe);
  endless << std::string(20'000, 'x');
  EXPECT_EQ(load_from(endless, {.limits = {.max_file_size = 100}}).error().code(),
            ErrorCode::limit_exceeded);
}

TEST(Streams, AFailingOutputOrInputIsReported) {
  std::fstream closed;
  EXPECT_EQ(save_to(closed, [](Writer&) {}).error().code(), ErrorCode::io);
  EXPECT_EQ(load_from(closed).error().code(), ErrorCode::io);
  CountingSink sink;
  sink.room = 100;
  EXPECT_EQ(outcome(save_to(sink, [](Writer&) {})), "storage_full: no room");
}

TEST(Streams, WritingUncompressedTakesAtMost256KiB) {
  const SaveBytes larger_than_a_buffer(1 << 20, std::byte{3});
  MeteredAllocator memory;
  CountingSink sink;
  ASSERT_TRUE(save_to(sink, {}, {.compress = false, .allocator = &memory}, [&](Capture& capture) {
    for (std::uint64_t i = 0; i < 8; ++i) {
      capture.root().write(Key::number(i), larger_than_a_buffer);
      capture.section(Key::number(i),
                      [&](Writer& out) { out.write("blob", larger_than_a_buffer); });
    }
  }));
  EXPECT_GT(sink.size, 16U << 20);
  EXPECT_LE(memory.peak, 256U << 10);
}

TEST(Streams, ValuesComeBackAtAnyBufferSizeWithAnyCodec) {
  const World world = reference::make_world(400);
  const std::string text(5000, 'q');
  for (const auto& codec : std::array<std::shared_ptr<const Codec>, 3>{
           nullptr, zstd_codec(), std::make_shared<RunLengthCodec>()}) {
    for (const std::size_t size : {64U, 1000U, 9001U, 20'000U, 1U << 20}) {
      const SaveBytes file =
          saved_bytes({}, {.compress = codec != nullptr, .codec = codec, .buffer_size = size},
                      [&](Writer& out) {
                        out.write("text", text);
                        out.write("world", world);
                      });
      const Save save = *load_from(file, {.codec = codec});
      EXPECT_TRUE(world_in(save.root()) == world) << size;
      EXPECT_EQ(save.root().get("text", ""), text);
    }
  }
}

TEST(Streams, TheReferenceWorldTakesAtMost48BytesPerEntity) {
  if (!zstd_codec()) GTEST_SKIP() << "this build has no zstd";
  const World world = reference::make_world(100'000);
  EXPECT_LE(saved_world(world).size(), 48 * world.size());
}

TEST(Streams, ListingAndVerifyingDoNotHoldTheBody) {
  const SaveBytes file = saved_world(reference::make_world(5000), {.compress = false});
  SpanSource source(file);
  MeteredAllocator memory;
  ASSERT_TRUE(load_info_from(source, {.allocator = &memory}));
  EXPECT_LT(memory.peak, 8U << 10);
  ASSERT_TRUE(verify_checksums(source, {.allocator = &memory}));
  EXPECT_LT(memory.peak, 80U << 10);
  ASSERT_TRUE(load_from(source, {.allocator = &memory}));
  EXPECT_LT(memory.peak, file.size() * 5 / 4);
}

TEST(Streams, ProgressRisesToOne) {
  const SaveBytes file = saved_world(reference::make_world(500), {.buffer_size = 4096});
  SpanSource source(file);
  detail::ContainerReader reader(source, {.codecs = {zstd_codec()}},
                                 detail::ContainerReader::Goal::load);
  int steps = 0;
  for (float before = -1; !*reader.step(); before = reader.progress(), ++steps) {
    EXPECT_GT(reader.progress(), before);
    EXPECT_LT(reader.progress(), 1);
  }
  EXPECT_GT(steps, 10);
  EXPECT_EQ(reader.progress(), 1);
}

TEST(Streams, EveryRefusedAllocationIsAnError) {
  const World world = reference::make_world(70);
  const auto codec = std::make_shared<RunLengthCodec>();
  const auto attempt = [&](Allocator* allocator) -> Result<Document> {
    const auto taken = snapshot({.title = "t"}, {.allocator = allocator}, [&](Capture& capture) {
      capture.root().write("day", 1);
      capture.section("level", [&](Writer& out) { out.write("world", world); });
      capture.game_metadata([](Writer& out) { out.write("chapter", 4); });
    });
    if (!taken) return taken.error();
    VectorSink sink;
    const auto saved = save_to(sink, *taken, {.codec = codec, .allocator = allocator});
    if (!saved) return saved.error();
    const auto save = load_from(sink.bytes, {.codec = codec, .allocator = allocator});
    return save ? save->section_document("level") : save.error();
  };
  MeteredAllocator counted;
  ASSERT_TRUE(attempt(&counted));
  for (std::size_t request = 1; request <= counted.requests; ++request) {
    MeteredAllocator memory;
    memory.refused_request = request;
    EXPECT_TRUE(outcome(attempt(&memory)).starts_with("out_of_memory")) << request;
    EXPECT_EQ(memory.held, 0U);
  }
}

TEST(Sections, InterleaveAndComeBackSorted) {
  const SaveBytes file = saved_bytes({.data_version = 2}, {.buffer_size = 64}, [](Capture& first) {
    first.root().write("before", 1);
    Capture moved = std::move(first);
    SectionWriter nine = moved.begin_section(Key::number(9), 5);
    SectionWriter four = moved.begin_section(Key::number(4));
    moved.root().write("after", 2);
    moved.finish();
    for (std::uint32_t i = 0; i < 40; ++i) {
      nine.writer().write(Key::number(i), 9);
      four.writer().write(Key::number(i), 4);
    }
    nine.finish();
    four.finish();
    four.writer().write("dropped", reference::Item{});
  });
  for (const Decode decode : {Decode::all, Decode::root_only}) {
    const Save save = *load_from(file, {.decode = decode});
    ASSERT_EQ(save.sections().size(), 2U);
    EXPECT_EQ(save.sections()[0].id(), Key::number(4));
    EXPECT_EQ(save.sections()[0].data_version(), 2U);
    EXPECT_EQ(save.section(Key::number(9))->data_version(), 5U);
    EXPECT_EQ(save.section(Key::number(9))->get(Key::number(39), 0), 9);
    EXPECT_EQ(save.section(Key::number(4))->size(), 40U);
    EXPECT_EQ(save.root().size(), 2U);
    EXPECT_EQ(outcome(save.section("attic")), "not_found: the save has no section attic");
  }
}

#if !HITCHLESS_BACKEND_SAFE
TEST(Sections, AreWrittenAndDecodedInParallel) {
  const World world = reference::make_world(200);
  const auto in_parallel = [](const auto& work) {
    std::thread other(work, 0U);
    work(1U);
    other.join();
  };
  const SaveBytes file = saved_bytes({}, {.buffer_size = 256}, [&](Capture& capture) {
    in_parallel([&](unsigned id) {
      capture.section(Key::number(id), [&](Writer& out) { out.write("world", world); });
    });
  });
  const Save save = *load_from(file, {.decode = Decode::root_only});
  in_parallel([&](unsigned) {
    for (const Section& each : save.sections())
      EXPECT_TRUE(world_in(*save.section(each.id())) == world);
  });
}
#endif

TEST(Sections, AreCarriedThroughChangesOfCodec) {
  const World world = reference::make_world(300);
  const auto runs = std::make_shared<RunLengthCodec>();
  Section level = *capture_section("level", {.data_version = 6},
                                   [&](Writer& out) { out.write("world", world); });
  const std::array<std::shared_ptr<const Codec>, 5> codecs{runs, runs, zstd_codec(), nullptr,
                                                           nullptr};
  for (const auto& codec : codecs) {
    const SaveBytes file = saved_bytes({}, {.compress = codec != nullptr, .codec = codec},
                                       [&](Capture& capture) { capture.carry(level); });
    if (codec == nullptr) {
      EXPECT_GT(file.size(), level.size());
    }
    const Save reloaded = *load_from(file, {.codec = runs});
    level = reloaded.sections().front();
    const Document document = *level.decode();
    EXPECT_TRUE(world_in(document.root()) == world);
    EXPECT_EQ(level.data_version(), 6U);
  }
}

TEST(Snapshots, AreWrittenLaterAsSmallAsADirectSave) {
  const World world = reference::make_world(3000);
  const Save taken = *snapshot([&](Writer& out) { out.write("world", world); });
  EXPECT_TRUE(world_in(taken.root()) == world);
  VectorSink sink;
  ASSERT_TRUE(save_to(sink, taken));
  EXPECT_LE(sink.bytes.size(), saved_world(world).size());
  const Save loaded = *load_from(sink.bytes);
  EXPECT_EQ(loaded.metadata(), taken.metadata());
  EXPECT_TRUE(world_in(loaded.root()) == world);
}

TEST(Captures, MisuseAndFailureLeaveNothingThatLoads) {
  EXPECT_EQ(outcome_of([](Capture&) {}), "ok");
  EXPECT_EQ(outcome_of([](Capture& capture) {
              for (int i = 0; i < 2; ++i) capture.section(Key::number(3), [](Writer&) {});
            }),
            "already_exists: section #3 was written twice in one save");
  EXPECT_EQ(outcome_of([](Capture& capture) {
              for (int i = 0; i < 2; ++i) capture.game_metadata([](Writer&) {});
            }),
            "already_exists: the game's metadata was written twice in one save");
  EXPECT_EQ(outcome_of([](Capture& capture) { static_cast<void>(capture.begin_section("a")); }),
            "cancelled: a section was left unfinished");
  EXPECT_EQ(outcome_of([](Capture& capture) {
              capture.cancel();
              capture.root().write("dropped", reference::Item{});
            }),
            "cancelled: the save was cancelled before it was finished");
  EXPECT_EQ(outcome_of([](Capture& capture) {
              capture.fail({ErrorCode::mismatch, "first"});
              capture.root().fail({ErrorCode::io, "second"});
            }),
            "mismatch: first");
}

TEST(Captures, ASectionThatOutlivesTheCallFailsIt) {
  std::optional<SectionWriter> escaped;
  VectorSink sink;
  EXPECT_EQ(outcome(save_to(sink, [&](Capture& capture) { escaped = capture.begin_section("a"); })),
            "invalid_argument: a section was still open when the callback returned");
  const std::size_t size = sink.bytes.size();
  escaped->writer().write("late", 1);
  escaped->finish();
  EXPECT_EQ(sink.bytes.size(), size);
}

#if HITCHLESS_HAS_EXCEPTIONS
TEST(Captures, AnExceptionPassesThroughAndLeaksNothing) {
  MeteredAllocator memory;
  VectorSink sink;
  const auto write = [](Capture& capture) {
    capture.root().write("day", 1);
    capture.section("a", [](Writer&) { throw std::runtime_error("stop"); });
  };
  EXPECT_THROW(static_cast<void>(save_to(sink, {}, {.allocator = &memory}, write)),
               std::runtime_error);
  EXPECT_EQ(memory.held, 0U);
  EXPECT_FALSE(load_from(sink.bytes));
}
#endif

}  // namespace
}  // namespace hitchless::test::streams
