// Sections that are decoded into the memory, and with the types, of earlier ones.
#include <hitchless/core/detail/read/document_decoder.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "read/document_data.hpp"
#include "support/allocation_counter.hpp"
#include "support/raw_section.hpp"
#include "support/save_bytes.hpp"
#include "support/section.hpp"

namespace hitchless::test::document_decoder {

struct Unit {
  std::string name;
  std::vector<std::int32_t> path;
  bool operator==(const Unit&) const = default;
};
HITCHLESS_FIELDS(Unit, name, path)

namespace {

using detail::DocumentDecoder;
using Units = std::vector<Unit>;

Units units(std::size_t count, std::int32_t step) {
  return Units(count, {"a name that is too long to lie in its string", {step, step}});
}

/// With names, a large scope, and runs of definitions at its start and inside scopes.
std::vector<std::byte> section_of(const Units& list) {
  return *encode(
      [&](Writer& out) {
        out.write("units", list);
        for (std::uint64_t i = 0; i < 40; ++i)
          out.scope(Key::number(i * 3), [&](Writer& one) { one.write("hp", std::optional(i)); });
      },
      {.encoder = {.record_names = true}});
}

detail::Shared<detail::Counted> new_owner(Allocator* allocator) {
  struct Owner final : detail::Counted {};
  return detail::Shared<detail::Counted>::adopt(detail::Counted::make<Owner>(allocator).detach());
}

const detail::Type* type_at(const Document& document, const Key& key) {
  const Value value = document.root().value(key);
  return place_of(value).type;
}

TEST(DocumentDecoder, AllocatesNothingOnceWarm) {
  RawSection range;
  range.put(detail::wire::define_tag, 2).put(detail::wire::range_kind, 1).put(RawSection::u8, 2);
  for (const std::uint64_t first : {1U, 0U})
    range.entry(range.next_id()).put(2, 4).put(first, 4).put(1, 4).put(first + 7, 1);
  const auto small = section_of(units(20, 1));
  const auto large = section_of(units(400, 2));
  DocumentDecoder decoder(nullptr);
  Units live = units(400, 0);
  const auto decode_all = [&] {
    const Document first = *decoder.decode({small, 1}, {});
    const Document second = *decoder.decode({range.bytes}, {});
    const Document third = *decoder.decode({large, 2}, {});
    return first.root().scope(Key::number(9)).get("hp", 0) == 3 &&
           second.root().value(Key::number(0))[1].get(0) == 8 && third.root().read("units", live);
  };
  ASSERT_TRUE(decode_all());
  const AllocationCounter allocations;
  EXPECT_TRUE(decode_all());
  EXPECT_EQ(allocations.count(), 0U);
  EXPECT_EQ(live, units(400, 2));
}

TEST(DocumentDecoder, KeptDocumentsOutliveLaterOnesAndTheDecoder) {
  MeteredAllocator meter;
  std::vector<Document> kept;
  {
    DocumentDecoder decoder(&meter);
    for (std::int32_t i = 0; i < 100; ++i) {
      const Document document = *decoder.decode({section_of(units(2, i))}, {});
      if (i % 2 == 1) kept.push_back(document);
    }
  }
  for (std::size_t i = 0; i < kept.size(); ++i) {
    EXPECT_EQ(kept[i].root().get("units", Units()), units(2, static_cast<std::int32_t>(2 * i) + 1));
    const Value unit = kept[i].root().value("units")[0];
    EXPECT_EQ(unit.type_name(), "Unit");
    EXPECT_EQ((*unit.scope().begin()).name, "name");
  }
  kept.clear();
  EXPECT_EQ(meter.held, 0U);
}

#ifndef __EMSCRIPTEN__
TEST(DocumentDecoder, DocumentsAreReadAndDroppedOnOtherThreadsMeanwhile) {
  const std::vector sections{section_of(units(2, 0)), section_of(units(2, 1))};
  std::vector<std::thread> readers;
  {
    DocumentDecoder decoder(nullptr);
    for (std::int32_t i = 0; i < 60; ++i) {
      readers.emplace_back([i, document = *decoder.decode({sections[i % 2 == 0 ? 0 : 1]}, {})] {
        EXPECT_EQ(document.root().get("units", Units()), units(2, i % 2));
      });
    }
  }
  for (std::thread& reader : readers) reader.join();
}
#endif

TEST(DocumentDecoder, BorrowedBytesAreHeldAsLongAsTheDocument) {
  MeteredAllocator meter;
  const auto section = section_of(units(2, 5));
  DocumentDecoder decoder(nullptr);
  std::optional<Document> document = *decoder.decode({section, 0, new_owner(&meter)}, {});
  EXPECT_EQ(detail::DocumentData::of(*document).bytes.span().data(), section.data());
  EXPECT_EQ(document->size(), section.size());
  EXPECT_NE(meter.held, 0U);
  document.reset();
  EXPECT_EQ(meter.held, 0U);
}

TEST(DocumentDecoder, AnyNumberOfBorrowingDocumentsIsReused) {
  const std::vector sections{section_of(units(2, 1)), section_of(units(400, 2))};
  const auto owner = new_owner(nullptr);
  MeteredAllocator meter;
  DocumentDecoder decoder(&meter);
  const auto requests_for_frame = [&] {
    std::vector<Document> held;
    while (held.size() < 50)
      held.push_back(*decoder.decode({sections[held.size() % 2], 0, owner}, {}));
    return std::exchange(meter.requests, 0);
  };
  EXPECT_NE(requests_for_frame(), 0U);
  EXPECT_EQ(requests_for_frame(), 0U);
}

TEST(DocumentDecoder, TypesAreSharedOnlyWhereTheyMeanTheSame) {
  // The second run has the same bytes in both, and holds another type.
  const auto list_of = [](RawSection::Id element) {
    RawSection raw;
    const auto inner = raw.record({element});
    raw.entry(RawSection::u8, 1).put(0, 1);
    raw.entry(raw.holder(Kind::optional, inner)).put(1, 1).put(0xFF, 1);
    return raw.bytes;
  };
  const auto number_in = [](const Document& document) {
    return document.root().value(Key::number(0))[0].scope().get(Key::number(0), 0);
  };
  DocumentDecoder decoder(nullptr);
  const Document first = *decoder.decode({list_of(RawSection::u8)}, {});
  const Document with_sign = *decoder.decode({list_of(static_cast<RawSection::Id>(Kind::i8))}, {});
  const Document later_version = *decoder.decode({list_of(RawSection::u8), 1}, {});
  const Document again = *decoder.decode({list_of(RawSection::u8)}, {});
  EXPECT_EQ(number_in(with_sign), -1);
  EXPECT_EQ(number_in(again), 255);
  EXPECT_EQ(type_at(again, Key::number(0)), type_at(first, Key::number(0)));
  EXPECT_NE(type_at(later_version, Key::number(0)), type_at(first, Key::number(0)));
}

TEST(DocumentDecoder, ValuesCopiedFromShortLivedDocumentsKeepTheirTypes) {
  // The heap gives each document's types the addresses of the last one's, in another order.
  const auto section = *encode([](Writer& out) { out.write("units", units(2, 7)); });
  for (const bool uses_decoder : {false, true}) {
    const Document copies = written([&](Writer& out) {
      for (std::uint64_t i = 0; i < 20; ++i) {
        const Document source =
            uses_decoder ? *DocumentDecoder(nullptr).decode({section}, {}) : *parse(section);
        out.write(Key::number(i), source.root().value("units"));
      }
    });
    for (std::uint64_t i = 0; i < 20; ++i)
      EXPECT_EQ(copies.root().get(Key::number(i), Units()), units(2, 7)) << i;
  }
}

TEST(DocumentDecoder, JudgesEveryCutAndChangedByteAsAFreshParserDoes) {
  const auto section = *encode([](Writer& out) {
    out.write("units", units(1, 1));
    out.write("more", std::optional<std::uint64_t>(1));
  });
  DocumentDecoder decoder(nullptr);
  const auto verdict = [](const Result<Document>& document) {
    return document ? std::to_string(detail::type_count(*document))
                    : std::string(document.error().message());
  };
  for (std::size_t i = 0; i < section.size(); ++i) {
    auto changed = section;
    changed[i] ^= std::byte{1};
    for (const auto bytes : {std::span<const std::byte>(changed), std::span(section).first(i)}) {
      ASSERT_EQ(verdict(decoder.decode({bytes}, {})), verdict(parse(bytes))) << i;
      const Document whole = *decoder.decode({section}, {});
      ASSERT_EQ(whole.root().get("units", Units()), units(1, 1)) << i;
    }
  }
}

TEST(DocumentDecoder, EverNewTypesTakeNoMoreMemory) {
  MeteredAllocator meter;
  DocumentDecoder decoder(&meter);
  std::size_t early_peak = 0;
  for (std::uint32_t i = 1; i < 4 * detail::max_kept_types; ++i) {
    RawSection raw;
    raw.holder(Kind::fixed_array, RawSection::u8, i);
    ASSERT_TRUE(decoder.decode({raw.bytes}, {}));
    if (i <= detail::max_kept_types + 1) early_peak = std::max(early_peak, meter.held);
    ASSERT_LE(meter.held, early_peak);
  }
}

TEST(DocumentDecoder, RunningOutOfMemoryAnywhereSpoilsNothing) {
  const auto section = section_of(units(20, 1));
  for (std::size_t refused = 1;; ++refused) {
    MeteredAllocator meter;
    meter.refused_request = refused;
    DocumentDecoder decoder(&meter);
    const auto first = decoder.decode({section}, {});
    if (meter.requests < refused) break;
    EXPECT_TRUE(first || first.error().code() == ErrorCode::out_of_memory);
    const Document second = *decoder.decode({section}, {});
    ASSERT_EQ(second.root().get("units", Units()), units(20, 1)) << refused;
  }
}

}  // namespace
}  // namespace hitchless::test::document_decoder
