// Random keyed writes, whose scopes more or less repeat, against what is read back.
#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "reference_fields.hpp"
#include "support/section.hpp"
#include "write/buffer_runs.hpp"

namespace hitchless::rows_model_test {

enum class Sort : std::uint8_t { number, byte, text, numbers, vector, texts, scope, scopes };

struct Model {
  Key key = Key::number(0);
  Sort sort = Sort::scope;
  std::uint32_t seed = 0;
  /// Of a text or a list.
  std::size_t length = 0;
  std::vector<Model> inner = {};

  [[nodiscard]] std::string text() const { return std::string(length, char('a' + (seed % 26))); }
  [[nodiscard]] std::vector<std::uint32_t> numbers() const {
    return std::vector<std::uint32_t>(length, seed);
  }
  [[nodiscard]] std::vector<std::string> texts() const { return {length % 3, text()}; }
  [[nodiscard]] reference::Vec3 vector() const { return {float(seed % 999), 1, 2}; }
};

template <class W>
void write_entries(W& out, const Model& scope) {
  for (const Model& entry : scope.inner) {
    if (entry.sort == Sort::number) out.write(entry.key, entry.seed);
    if (entry.sort == Sort::byte) out.write(entry.key, std::uint8_t(entry.seed));
    if (entry.sort == Sort::text) out.write(entry.key, entry.text());
    if (entry.sort == Sort::numbers) out.write(entry.key, entry.numbers());
    if (entry.sort == Sort::vector) out.write(entry.key, entry.vector());
    if (entry.sort == Sort::texts) out.write(entry.key, entry.texts());
    if (entry.sort == Sort::scopes) out.write(entry.key, entry.inner);
    if (entry.sort == Sort::scope) out.scope(entry.key, [&](W& own) { write_entries(own, entry); });
  }
}

}  // namespace hitchless::rows_model_test

template <>
struct hitchless::Formatter<hitchless::rows_model_test::Model> {
  template <class W>
  static void write(W& out, const rows_model_test::Model& scope) {
    write_entries(out, scope);
  }
  static void read(const Reader& /*in*/, rows_model_test::Model& /*scope*/) {}
};

namespace hitchless::rows_model_test {

class Maker {
 public:
  explicit Maker(std::uint64_t seed) : random_(seed), rarity_(4U << (seed % 8)) {}

  /// Copies of a few shapes, in stretches.
  Model section() {
    std::vector<Model> shapes(1 + random_.below(3));
    for (Model& shape : shapes) shape = scope(random_.below(3), random_.below(12) == 0 ? 126 : 0);
    // Rows of one table inside one another, and deeper than rows can be.
    for (std::uint32_t depth = random_.below(3) == 0 ? 8 : 0; depth != 0; --depth)
      shapes[0] = {.inner = {{"hp", Sort::number}, {"next", Sort::scope, 0, 0, shapes[0].inner}}};
    Model root;
    for (std::size_t shape = 0, size = 0; root.inner.size() < 60 && size < 900;) {
      if (rarely()) shape = random_.below(shapes.size());
      root.inner.push_back(varied(shapes[shape]));
      root.inner.back().key = rarely() ? key() : Key::number(root.inner.size());
      size += shapes[shape].inner.size() / 3;
    }
    if (random_.below(2) == 0) return root;
    root.sort = random_.below(2) == 0 ? Sort::scope : Sort::scopes;
    return {.inner = {root}};
  }

 private:
  bool rarely() { return random_.below(rarity_) == 0; }
  Key key() {
    const std::uint32_t number = random_.below(40);
    return number < 6 ? Key::number(number) : Key::from("key" + std::to_string(number));
  }

  Model scope(std::uint32_t depth, std::uint32_t numbered = 0) {
    Model made;
    for (std::uint32_t i = 0; i < numbered; ++i)
      made.inner.push_back({Key::number(9 + i), Sort::byte});
    for (std::uint32_t count = random_.below(6); count != 0; --count) {
      Model entry{.sort = static_cast<Sort>(random_.below(depth == 0 ? 6 : 8))};
      if (entry.sort == Sort::scope) entry = scope(depth - 1);
      if (entry.sort == Sort::scopes) entry.inner.assign(random_.below(3), scope(depth - 1));
      entry.key = key();
      made.inner.push_back(entry);
    }
    return made;
  }

  Model varied(const Model& shape) {
    Model made{shape.key, shape.sort, random_.below(1000), random_.below(9)};
    if (rarely() && random_.below(4) == 0) made.length = random_.below(1500);
    for (const Model& entry : shape.inner) {
      if (!rarely() || shape.inner.size() > 99) made.inner.push_back(varied(entry));
    }
    if (shape.sort == Sort::scope && rarely()) made.inner.push_back({key(), Sort::number});
    return made;
  }

  reference::Random random_;
  std::uint32_t rarity_;
};

class Checker {
 public:
  explicit Checker(bool has_names) : has_names_(has_names) {}

  void check_scope(const Value& stored, const Model& scope) {
    ASSERT_EQ(stored.kind(), Kind::scope);
    if (table_of(place_of(stored)) != nullptr) ++rows;
    const Reader in = stored.scope();
    auto member = in.begin();
    std::size_t count = 0;
    for (auto entry = scope.inner.begin(); entry != scope.inner.end(); ++entry) {
      const auto replaces = [&](const Model& later) { return later.key == entry->key; };
      if (std::any_of(entry + 1, scope.inner.end(), replaces)) continue;
      ASSERT_FALSE(member == in.end());
      const Member found = *member;
      ASSERT_TRUE(found.key == entry->key);
      ASSERT_EQ(found.name, has_names_ ? entry->key.name() : "");
      ASSERT_EQ(place_of(in.value(entry->key)).at.offset, place_of(found.value).at.offset);
      check_value(in.value(entry->key), *entry);
      ++member;
      ++count;
    }
    ASSERT_TRUE(member == in.end());
    ASSERT_EQ(in.size(), count);
    ASSERT_FALSE(in.contains("absent") || in.contains(Key::number(UINT64_MAX)));
  }

  std::size_t rows = 0;

 private:
  template <class T>
  static void check_equal(const Value& stored, const T& expected) {
    T value{};
    ASSERT_TRUE(stored.read(value) && value == expected);
  }

  void check_value(const Value& stored, const Model& entry) {
    if (entry.sort == Sort::number) check_equal(stored, entry.seed);
    if (entry.sort == Sort::byte) check_equal(stored, std::uint8_t(entry.seed));
    if (entry.sort == Sort::text) check_equal(stored, entry.text());
    if (entry.sort == Sort::numbers) check_equal(stored, entry.numbers());
    if (entry.sort == Sort::vector) check_equal(stored, entry.vector());
    if (entry.sort == Sort::texts) check_equal(stored, entry.texts());
    if (entry.sort == Sort::scope) check_scope(stored, entry);
    if (entry.sort != Sort::scopes) return;
    ASSERT_EQ(stored.size(), entry.inner.size());
    for (std::size_t i = 0; i < entry.inner.size(); ++i) check_scope(stored[i], entry.inner[i]);
  }

  bool has_names_;
};

std::size_t rows_checked(const Document& document, const Model& model, bool has_names) {
  Checker checker(has_names);
  const Reader root = document.root();
  checker.check_scope(Value(place_of(root)), model);
  return checker.rows;
}

/// Each repetition with `--gtest_repeat` takes the next seeds.
constexpr std::uint64_t seed_count = 24;

TEST(RowsModel, WhatIsWrittenIsReadBackAndTheBytesDependOnNoBufferOrBackend) {
  std::size_t rows = 0;
  std::size_t copied_rows = 0;
  static std::size_t next_seed = 0;
  for (std::uint64_t i = 0; i < seed_count && !HasFailure(); ++i) {
    const std::size_t seed = next_seed++;
    SCOPED_TRACE(seed);
    const Model model = Maker(seed).section();
    const auto write = [&](auto& out) { write_entries(out, model); };
    const detail::EncoderSettings settings{.record_names = seed % 3 == 0};
    const auto bytes = *test::encode<test::FastWriter>(write, {1 << 16, settings});
    ASSERT_EQ(*test::encode<test::FastWriter>(write, {64 + (seed % 200), settings}), bytes);
    ASSERT_EQ(*test::encode<test::SafeWriter>(write, {12'000 + seed, settings}), bytes);

    const Document document = *test::parse(bytes);
    rows += rows_checked(document, model, settings.record_names);
    const auto copy = [&](Writer& out) {
      for (const Member& member : document.root()) out.write(member.key, member.value);
    };
    copied_rows +=
        rows_checked(test::written(copy, {4096, settings}), model, settings.record_names);
  }
  EXPECT_GT(std::min(rows, copied_rows), 5 * seed_count);
}

/// Checks that the values of each run fill it exactly.
class RunChecker final : public detail::BufferExchange {
 public:
  Result<detail::Buffer*> acquire() override {
    buffer_.bytes = memory_;
    return &buffer_;
  }
  Result<void> submit(detail::Buffer& buffer) override {
    const detail::BufferRuns listed(buffer);
    std::size_t at = 0;
    for (const detail::PackedRun& run : listed.runs()) {
      EXPECT_GE(run.offset, at);
      at = run.offset;
      for (std::uint32_t i = 0; i < run.count; ++i) at = after(*run.type, at);
      EXPECT_EQ(at, run.offset + run.size);
      EXPECT_LE(at, buffer.used);
      covered += run.size;
    }
    total += buffer.used;
    return {};
  }

  std::size_t covered = 0;
  std::size_t total = 0;

 private:
  std::size_t after(const detail::Type& type, std::size_t at) {
    if (type.fixed_size != 0) return at + type.fixed_size;
    for (const detail::Field& field : type.fields) at = after(*field.type, at);
    if (!type.fields.empty()) return at;
    auto count = detail::load_little<std::uint32_t>(&memory_.at(at + 3) - 3);
    if (type.kind == Kind::string) return at + 4 + count;
    // Of the scopes in a list, only none can be passed by their type.
    if (type.element->kind == Kind::scope && count != 0) ADD_FAILURE() << "a run holds scopes";
    for (at += 4; count != 0 && !testing::Test::HasFailure(); --count)
      at = after(*type.element, at);
    return at;
  }

  std::vector<std::byte> memory_ = std::vector<std::byte>(20'000);
  detail::Buffer buffer_;
};

template <class Write>
RunChecker& check_runs(RunChecker& checker, const Write& write) {
  detail::Encoder encoder(nullptr);
  EXPECT_TRUE(encoder.reserve(4));
  encoder.start(checker, {});
  Writer out(encoder);
  write(out);
  EXPECT_TRUE(encoder.finish());
  return checker;
}

TEST(RowsModel, RunsDescribeTheirBytes) {
  RunChecker checker;
  static std::uint64_t next_seed = 0;
  for (std::uint64_t i = 0; i < seed_count && !HasFailure(); ++i) {
    const std::uint64_t seed = next_seed++;
    SCOPED_TRACE(seed);
    check_runs(checker, [&](Writer& out) { write_entries(out, Maker(seed).section()); });
  }
  EXPECT_GT(checker.covered, 0U);
}

TEST(RowsModel, RunsCoverRowsWithNestedRowsAndListsThatAreNotFlat) {
  const Model row{.inner = {{"name", Sort::text, 1, 5},
                            {"stats", Sort::scope, 0, 0, {{"hp", Sort::number}, {"empty"}}},
                            {"tags", Sort::texts, 2, 4}}};
  for (const Sort sort : {Sort::scope, Sort::scopes}) {
    RunChecker checker;
    const Model list{.inner = {{"rows", sort, 0, 0, std::vector(1500, row)}}};
    check_runs(checker, [&](Writer& out) { write_entries(out, list); });
    EXPECT_GT(checker.covered, checker.total * 9 / 10);
  }
  RunChecker checker;
  check_runs(checker, [](Writer& out) {
    out.write("lines", std::vector(1500, std::vector<std::string>{"one", "another line"}));
  });
  EXPECT_GT(checker.covered, checker.total * 9 / 10);
}

}  // namespace hitchless::rows_model_test
