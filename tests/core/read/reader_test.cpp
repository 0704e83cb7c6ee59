#include <gtest/gtest.h>

#include <optional>
#include <string>

#include "reference_fields.hpp"
#include "support/save_bytes.hpp"
#include "support/section.hpp"

namespace hitchless::reader_test {

using test::written;

std::vector<std::byte> from_hex(std::string_view hex) {
  std::vector<std::byte> bytes;
  for (std::size_t i = 0; i < hex.size(); i += hex[i] == ' ' ? 1U : 2U) {
    if (hex[i] != ' ')
      bytes.push_back(
          static_cast<std::byte>(std::stoi(std::string(hex.substr(i, 2)), nullptr, 16)));
  }
  return bytes;
}

TEST(Reader, MissingDataGivesDefaultsAtAnyDepth) {
  const Document document = written([](Writer& out) { out.write("number", 1); });
  const Reader in = document.root();
  int untouched = 7;
  EXPECT_FALSE(in.read("absent", untouched));
  EXPECT_EQ(untouched, 7);
  EXPECT_FALSE(in.scope("absent"));
  EXPECT_EQ(in.scope("number").scope("deeper").get("x", 5), 5);
  EXPECT_EQ(in.value("absent")[3].kind(), Kind::missing);
  EXPECT_EQ(Reader().size(), 0U);
  EXPECT_EQ(written([](Writer&) {}).size(), 0U);
}

TEST(Reader, TheLastOfARepeatedKeyWinsInSmallAndLargeScopes) {
  for (const std::uint64_t others : {0U, 3U, 5000U}) {
    const Document document = written([&](Writer& out) {
      out.write("twice", "first");
      for (std::uint64_t i = 0; i < others; ++i) out.write(Key::number(i << 32), i);
      out.write("twice", 2);
    });
    const Reader in = document.root();
    EXPECT_EQ(in.get("twice", 0), 2);
    EXPECT_EQ(in.size(), others + 1);
    for (std::uint64_t i = others; i-- != 0;) EXPECT_EQ(in.get(Key::number(i << 32), ~i), i);
    EXPECT_FALSE(in.contains(Key::from_hash(0)));
  }
}

TEST(Reader, MemoryPerKeyAndPerEntityDoesNotGrowWithTheSave) {
  const auto peak_of = [](const auto& write) {
    test::MeteredAllocator allocator;
    detail::Bytes bytes(&allocator);
    EXPECT_TRUE(bytes.append(*test::encode(write)));
    EXPECT_TRUE(detail::parse_document(std::move(bytes), 0, {}));
    return allocator.peak;
  };
  for (const std::size_t count : {3000U, 30'000U}) {
    const std::size_t keys = peak_of([&](Writer& out) {
      for (std::size_t i = 0; i < count; ++i) out.write(Key::number(i), 1);
    });
    EXPECT_LT(keys / count, 72U);
    const std::size_t entities =
        peak_of([&](Writer& out) { out.write("world", reference::make_world(count)); });
    EXPECT_LT(entities / count, 128U);
  }
}

TEST(Reader, EnumeratesScopesAndStructsAlike) {
  test::SectionSettings named;
  named.encoder.record_names = true;
  const Document document = written(
      [](Writer& out) {
        out.write("described", reference::Item{7, 3});
        out.scope("keyed", [](Writer& item) {
          item.write("id", 7U);
          item.write(Key::from(std::string("count")), 3U);
        });
      },
      named);
  std::string listing;
  for (const Member& outer : document.root()) {
    listing.append(outer.name).append(":").append(to_string(outer.value.kind()));
    for (const Member& inner : outer.value.scope()) {
      listing.append(" ").append(inner.name).append("=").append(std::to_string(inner.value.get(0)));
    }
    listing += ";";
  }
  EXPECT_EQ(listing, "described:record id=7 count=3;keyed:scope id=7 count=3;");
}

TEST(Reader, RefusesEachKindOfBadStructure) {
  const std::string key = " 0102030405060708 ";
  const std::vector<std::pair<std::string, std::string_view>> cases{
      {"00 00", "never began"},
      {"10 00" + key, "no end"},
      {"09 00" + key + "0102", "past the end"},
      {"20 00" + key, "not defined"},
      {"01 00 63", "no known kind"},
      {"01 00 11 2100", "not defined"},
      {"01 00 12 2000 01000000", "in itself"},
      {"01 00 14 00 0000 0000", "number of fields"},
      {"01 00 14 00 0000 0200 0500" + key + "0000 0500" + key + "0000", "two fields"},
      {"01 00 13 0500 20 00" + key + "02 0000", "more than one"},
      {"01 00 11 0e00 20 00" + key + "ffffff0f", "past the end"},
      {"01 00 16 0500 20 00" + key + "02000000 00000000 01000000 aa", "do not add up"},
      {"01 00 16 0500 20 00" + key + "02000000 00000000 01000000 aa 20 00" + key +
           "02000000 00000000 01000000 aa",
       "do not add up"},
  };
  for (const auto& [hex, cause] : cases) {
    const auto document = test::parse(from_hex(hex));
    ASSERT_FALSE(document) << hex;
    EXPECT_EQ(document.error().code(), ErrorCode::damaged) << hex;
    EXPECT_NE(document.error().message().find(cause), std::string_view::npos)
        << document.error().message();
  }
}

TEST(Reader, AMillionNestedScopesAreRefusedWithoutRecursion) {
  const auto scope = from_hex("10 00 0102030405060708");
  std::vector<std::byte> bytes;
  for (int i = 0; i < 1'000'000; ++i) bytes.insert(bytes.end(), scope.begin(), scope.end());
  EXPECT_EQ(test::parse(bytes).error().code(), ErrorCode::limit_exceeded);
  test::SectionSettings unlimited;
  unlimited.encoder.limits.max_depth = UINT32_MAX;
  EXPECT_EQ(test::parse(bytes, unlimited).error().code(), ErrorCode::damaged);
}

TEST(Reader, TheWholeEntriesOfACutSectionCanBeKept) {
  const auto whole = *test::encode([](Writer& out) {
    out.write("day", 12);
    out.write("world", reference::make_world(3));
  });
  for (std::size_t size = 14; size < whole.size(); ++size) {
    detail::Bytes bytes;
    ASSERT_TRUE(bytes.append(std::span(whole).first(size)));
    const Document document = *detail::parse_document_prefix(std::move(bytes), 0, {});
    EXPECT_EQ(document.root().get("day", 0), 12);
    EXPECT_EQ(document.root().size(), 1U);
  }
}

// A random tree is a function of its seed, so the check replays the choices that wrote it.
template <class Visitor>
void random_scope(reference::Random& random, int depth,
                  Visitor& visitor) {  // NOLINT(misc-no-recursion)
  const auto text = [&] {
    return std::string(random.below(random.below(8) == 0 ? 700 : 20),
                       static_cast<char>(random.next()));
  };
  for (std::uint32_t i = 0, count = random.below(depth == 0 ? 40 : 7); i < count; ++i) {
    const Key key = i % 2 == 0 ? Key::number(random.next()) : Key::from("key_" + std::to_string(i));
    switch (random.below(depth < 4 ? 8 : 6)) {
      case 0:
        visitor.value(key, random.next());
        break;
      case 1:
        visitor.value(key, random.unit());
        break;
      case 2:
        visitor.value(key, text());
        break;
      case 3:
        visitor.value(key,
                      std::vector<std::int16_t>(random.below(200), static_cast<std::int16_t>(i)));
        break;
      case 4: {
        const std::size_t size = random.below(40);
        visitor.value(key, reference::make_world(size, random.next()));
        break;
      }
      case 5: {
        std::vector<std::optional<std::string>> list(random.below(40));
        for (auto& item : list) item = random.below(3) == 0 ? std::nullopt : std::optional(text());
        visitor.value(key, list);
        break;
      }
      default:
        visitor.scope(key, [&](Visitor& inner) {
          random_scope(random, depth + 1, inner);
        });  // NOLINT(misc-no-recursion)
    }
  }
}

template <class W>
struct Writing {
  W& out;
  void value(const Key& key, const auto& value) { out.write(key, value); }
  void scope(const Key& key, const auto& body) {  // NOLINT(misc-no-recursion)
    out.scope(key, [&](W& writer) {               // NOLINT(misc-no-recursion)
      Writing inner{writer};
      body(inner);
    });
  }
};

struct Checking {
  Reader in;
  std::size_t seen = 0;

  template <class T>
  void value(const Key& key, const T& expected) {
    ++seen;
    T whole{};
    EXPECT_TRUE(in.read(key, whole) && whole == expected);
    if constexpr (detail::family_of<T>() == detail::Family::sequence) {
      for (std::size_t i = 0; i < expected.size(); ++i)
        EXPECT_TRUE(in.value(key)[i].get(typename T::value_type()) == expected[i]);
    }
  }
  void scope(const Key& key, const auto& body) {  // NOLINT(misc-no-recursion)
    ++seen;
    Checking inner{in.scope(key)};
    body(inner);
    EXPECT_TRUE(inner.in && inner.in.size() == inner.seen);
  }
};

template <class W>
std::vector<std::byte> random_tree(std::uint64_t seed, std::size_t buffer_size) {
  return *test::encode<W>(
      [&](W& out) {
        reference::Random random(seed);
        Writing<W> writing{out};
        random_scope(random, 0, writing);
      },
      {buffer_size});
}

TEST(RandomTrees, BothWritersAtManyBufferSizesGiveBytesThatReadBackTheSame) {
  for (std::uint32_t seed = 1; seed <= 40; ++seed) {
    SCOPED_TRACE(seed);
    const auto bytes = random_tree<test::FastWriter>(seed, 1 << 16);
    EXPECT_TRUE(random_tree<test::FastWriter>(seed, 63 + (seed * seed)) == bytes);
    EXPECT_TRUE(random_tree<test::SafeWriter>(seed, 63 + (seed * 7)) == bytes);
    const Document document = *test::parse(bytes);
    reference::Random random(seed);
    Checking checking{document.root()};
    random_scope(random, 0, checking);
    EXPECT_EQ(checking.seen, checking.in.size());
  }
}

}  // namespace hitchless::reader_test
