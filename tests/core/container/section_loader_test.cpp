// Blocks on their way into documents: in rounds, interleaved, and side by side.
#include <hitchless/core/detail/container/container_reader.hpp>
#include <hitchless/io/sodium_cipher.hpp>
#include <hitchless/io/streams.hpp>

#include <gtest/gtest.h>

#include <array>
#include <string>
#include <vector>

#include "support/job_systems.hpp"
#include "support/save_bytes.hpp"

namespace hitchless::test::section_loader {
namespace {

std::vector<std::string> lines_of(std::size_t section, std::size_t count) {
  std::vector<std::string> lines;
  lines.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    lines.emplace_back(20 + (i % 9), static_cast<char>('a' + ((section + i) % 26)));
  }
  return lines;
}

/// Every section has begun before any ends.
SaveBytes interleaved(std::size_t sections, std::size_t lines, StreamOptions stream) {
  stream.buffer_size = 256;
  return saved_bytes({}, stream, [&](Capture& capture) {
    std::vector<SectionWriter> open;
    for (std::size_t i = 0; i < sections; ++i) {
      open.push_back(capture.begin_section(Key::number(i)));
      open.back().writer().write("lines", lines_of(i, lines));
    }
    capture.root().write("lines", lines_of(0, lines));
    for (SectionWriter& section : open) section.finish();
  });
}

void expect_whole(const Result<Save>& save, std::size_t sections, std::size_t lines) {
  ASSERT_EQ(outcome(save), "ok");
  const std::vector<std::string> none;
  EXPECT_EQ(save->root().get("lines", none), lines_of(0, lines));
  ASSERT_EQ(save->sections().size(), sections);
  for (std::size_t i = 0; i < sections; ++i) {
    ASSERT_EQ(save->section(Key::number(i))->get("lines", none), lines_of(i, lines));
  }
}

TEST(SectionLoader, LoadsAlikeHoweverItsJobsRun) {
  const auto codec = std::make_shared<RunLengthCodec>();
  const auto sodium = sodium_cipher(std::array<std::byte, 32>{});
  const auto cipher = sodium ? *sodium : nullptr;
  for (const StreamOptions& stream : {StreamOptions{.compress = false}, StreamOptions{},
                                      StreamOptions{.codec = codec, .cipher = cipher}}) {
    const SaveBytes file = interleaved(5, 500, stream);
    LoadOptions options{.codec = codec, .cipher = stream.cipher};
    expect_whole(load_from(file, options), 5, 500);
    for (const auto when : TestJobs::every_way()) {
      TestJobs jobs(when);
      options.jobs = &jobs;
      expect_whole(load_from(file, options), 5, 500);
      EXPECT_GT(jobs.offered(), 1U);
    }
  }
}

TEST(SectionLoader, DamageHasTheSameCauseWithJobs) {
  const SaveBytes good = interleaved(2, 20, {.compress = false});
  TestJobs jobs(TestJobs::When::at_once);
  for (std::size_t at = 0; at < good.size(); at += 3) {
    SaveBytes file = good;
    file[at] ^= std::byte{0x10};
    const std::string alone = outcome(load_from(file));
    ASSERT_NE(alone, "ok") << at;
    ASSERT_EQ(outcome(load_from(file, {.jobs = &jobs})), alone) << at;
  }
}

TEST(SectionLoader, MoreSectionsThanItDecodesAtOnceAreValidatedAllTheSame) {
  for (const bool compress : {false, true}) {
    const SaveBytes file = interleaved(80, 20, {.compress = compress});
    expect_whole(load_from(file), 80, 20);
  }
  SaveBytes file = interleaved(80, 20, {.compress = false});
  for (const detail::BlockAt& block : blocks_in(file)) {
    if (block.header.stream.id.value != 79 || block.header.index != 0) continue;
    file[static_cast<std::size_t>(block.stored_offset) + 1] = std::byte{0x7F};
  }
  repair_checksums(file);
  EXPECT_TRUE(outcome(load_from(file)).starts_with("damaged: section #79"));
}

TEST(SectionLoader, ValidatesEachBlockInTheStepThatReadsIt) {
  const SaveBytes file =
      saved_bytes({}, {.compress = false, .buffer_size = 256}, [](Capture& capture) {
        capture.root().write("lines", lines_of(0, 40));
        capture.root().write("too many", lines_of(0, 2000));
      });
  SpanSource source(file);
  detail::ContainerReader reader(source, {.limits = {.max_elements = 100}},
                                 detail::ContainerReader::Goal::load);
  Result<bool> done = false;
  std::size_t steps = 0;
  for (; done && !*done; ++steps) done = reader.step();
  EXPECT_TRUE(outcome(done).starts_with("limit_exceeded"));
  EXPECT_GT(steps, 5U);
  EXPECT_LT(reader.progress(), 0.2F);
}

TEST(SectionLoader, LackOfMemoryAnywhereIsAnErrorOrHarmless) {
  const auto codec = std::make_shared<RunLengthCodec>();
  const SaveBytes file = interleaved(2, 40, {.codec = codec});
  for (std::size_t refused = 1;; ++refused) {
    MeteredAllocator memory;
    memory.refused_request = refused;
    if (const auto save = load_from(file, {.codec = codec, .allocator = &memory})) {
      if (memory.requests < refused) break;
      expect_whole(save, 2, 40);
    } else {
      ASSERT_EQ(save.error().code(), ErrorCode::out_of_memory) << refused;
    }
    ASSERT_EQ(memory.held, 0U) << refused;
  }
}

}  // namespace
}  // namespace hitchless::test::section_loader
