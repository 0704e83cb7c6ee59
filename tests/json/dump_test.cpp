// Saves of random types and values, written past the JSON code, must come through it unchanged.
#include <hitchless/io/streams.hpp>

#include <gtest/gtest.h>

#include <deque>

#include "json/json_text.hpp"
#include "reference_world.hpp"

namespace hitchless::test::dump_test {
namespace {

using detail::Place;
using detail::Type;

class RandomSection {
 public:
  explicit RandomSection(std::uint64_t seed) : random_(seed) {
    for (const Type& type : detail::builtin_types) {
      if (type.kind != Kind::missing && type.kind != Kind::reference) pool_.push_back(&type);
    }
    for (int i = 0; i < 24; ++i) pool_.push_back(new_type());
    // Arrays and optionals may hold any type: later ones and themselves too.
    for (Type& type : types_) {
      if ((type.kind == Kind::array || type.kind == Kind::optional) && random_.below(3) == 0) {
        type.element = random_.below(4) == 0 ? &type : any_type();
      }
    }
  }

  void put_entries(detail::Encoder& out, unsigned depth) {
    for (unsigned left = depth < 5 ? random_.below(depth == 0 ? 20 : 4) : 0; left != 0; --left) {
      const Type& type = *any_type();
      detail::KeyView key = any_key();
      if (Key::from(key.name) != Key(key.id)) key.name = {};
      out.put_entry_header(key, type);
      put(out, type, depth + 1);
    }
  }

 private:
  const Type* any_type() { return pool_[random_.below(pool_.size())]; }

  std::string_view any_text() {
    static constexpr std::array<std::string_view, 22> pieces{"a",
                                                             "Zoë",
                                                             "#7",
                                                             "@0123456789abcdef",
                                                             ":i32",
                                                             "%41",
                                                             "/",
                                                             "\"",
                                                             "\\",
                                                             "\n",
                                                             "\x1B",
                                                             "[]",
                                                             "\xF0\x9F\x8E\xAE",
                                                             "\xFF",
                                                             "\xC3",
                                                             "?",
                                                             "\xC2\x9B",
                                                             "\xED\xA0\x80",
                                                             "u8",
                                                             "NaN",
                                                             "hex",
                                                             {"\0", 1}};
    std::string& text = texts_.emplace_back();
    for (unsigned left = random_.below(3); left != 0; --left) text += pieces[random_.below(22)];
    return text;
  }

  detail::KeyView any_key() {
    const std::string_view name = any_text();
    if (random_.below(3) == 0) return {{any_bits(), random_.below(2) == 0}, name};
    return {detail::id_of(Key::from(name)), name};
  }

  std::uint64_t any_bits() {
    static constexpr std::array<std::uint64_t, 10> edges{
        0,           1,           ~0ULL,       1ULL << 63,      ~0ULL >> 1,
        0x8000'0000, 0x7F80'0001, 0x7FC0'0000, 0x7FF0ULL << 48, (1ULL << 53) + 1};
    return random_.below(2) == 0 ? edges[random_.below(edges.size())] : random_.next();
  }

  void give_history(Type& type) {
    auto& steps = migrations_.emplace_back();
    for (std::uint32_t version = 1 + random_.below(3); version < 3; ++version) {
      steps.push_back({version, static_cast<std::uint32_t>(any_bits())});
    }
    type.migrations = steps;
    if (steps.empty() || random_.below(2) == 0) type.written_at = random_.below(9);
  }

  const Type* new_type() {
    Type& type = types_.emplace_back();
    if (random_.below(8) == 0) {
      type.kind = Kind::scope;
      give_history(type);
      return &type;
    }
    type.kind = static_cast<Kind>(static_cast<unsigned>(Kind::array) + random_.below(5));
    if (type.kind != Kind::record) type.element = any_type();
    if (type.kind == Kind::fixed_array) type.length = 1 + random_.below(3);
    if (type.kind == Kind::duration) {
      type.element = pool_[1 + random_.below(10)];
      type.numerator = any_bits() | 1;
      type.denominator = any_bits() | 1;
    }
    if (type.kind != Kind::record) return &type;
    if (random_.below(3) == 0) give_history(type);
    type.name = any_text();
    type.role = static_cast<Role>(random_.below(9));
    auto& fields = fields_.emplace_back();
    for (unsigned left = 1 + random_.below(5); left != 0; --left) {
      const detail::KeyView key = any_key();
      std::erase_if(fields, [&](const detail::Field& field) { return field.key == key.id; });
      fields.push_back({key.id, key.name, any_type()});
    }
    type.fields = fields;
    return &type;
  }

  void put(detail::Encoder& out, const Type& type, unsigned depth) {
    std::uint32_t count = type.length;
    if (type.kind == Kind::scope) {
      put_entries(out, depth);
      out.put_number(detail::wire::end_tag, 2);
    } else if (type.kind == Kind::string || type.kind == Kind::blob) {
      const std::string_view text = any_text();
      out.put_length(text.size());
      out.put_bytes(std::as_bytes(std::span(text)));
    } else if (detail::is_number(type.kind)) {
      out.put_number(type.kind == Kind::boolean ? random_.below(2) : any_bits(), type.fixed_size);
    } else if (type.kind == Kind::duration) {
      count = 1;
    } else if (type.kind == Kind::array || type.kind == Kind::optional) {
      count = depth < 5 ? random_.below(type.kind == Kind::array ? 4 : 2) : 0;
      out.put_number(count, type.kind == Kind::array ? 4 : 1);
    }
    for (const detail::Field& field : type.fields) put(out, *field.type, depth + 1);
    for (; count != 0; --count) put(out, *type.element, depth + 1);
  }

  reference::Random random_;
  std::deque<Type> types_;
  std::deque<std::vector<detail::Field>> fields_;
  std::deque<std::vector<detail::Migration>> migrations_;
  std::deque<std::string> texts_;
  std::vector<const Type*> pool_;
};

bool same_type(const Type& a, const Type& b, int depth) {
  const auto same_field = [&](const detail::Field& x, const detail::Field& y) {
    return x.key == y.key && x.name == y.name && same_type(*x.type, *y.type, depth - 1);
  };
  return depth == 0 ||
         (a.kind == b.kind && a.length == b.length && a.role == b.role && a.name == b.name &&
          a.numerator == b.numerator && a.denominator == b.denominator &&
          a.written_at == b.written_at && (a.id == detail::char_id) == (b.id == detail::char_id) &&
          std::equal(a.migrations.begin(), a.migrations.end(), b.migrations.begin(),
                     b.migrations.end()) &&
          std::equal(a.fields.begin(), a.fields.end(), b.fields.begin(), b.fields.end(),
                     same_field) &&
          (a.element == nullptr || same_type(*a.element, *b.element, depth - 1)));
}

bool same_value(const Place& a, const Place& b) {
  if (!same_type(*a.type, *b.type, 5) || size_of(a) != size_of(b)) return false;
  if (a.type->fixed_size != 0) return std::memcmp(a.bytes(), b.bytes(), a.type->fixed_size) == 0;
  if (a.kind() == Kind::string) {
    return Value(a).get(std::string_view()) == Value(b).get(std::string_view());
  }
  for (detail::MemberWalk x(a), y(b); x.next() && y.next();) {
    if (x.key() != y.key() || x.name() != y.name() || !same_value(x.place(), y.place()))
      return false;
  }
  for (detail::ElementWalk x(a), y(b); x.next() && y.next();) {
    if (!same_value(x.place(), y.place())) return false;
  }
  return true;
}

TEST(JsonOfRandomSaves, PackGivesTheSameSaveAndTheSameDump) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    RandomSection random(seed);
    const Key id = seed % 2 == 0 ? Key::number(seed) : Key::from_hash(seed);
    const Save save = *snapshot({.record_names = seed % 3 != 0}, [&](Capture& capture) {
      random.put_entries(encoder_of(capture.root()), 0);
      capture.section(id, 7, [&](Writer& out) { random.put_entries(encoder_of(out), 0); });
    });
    const std::string text = dumped(save);
    const auto again = packed(text);
    ASSERT_TRUE(again) << again.error().message() << '\n' << text;
    ASSERT_EQ(dumped(*again), text) << seed;
    ASSERT_TRUE(same_value(place_of(save.root()), place_of(again->root()))) << text;
    ASSERT_TRUE(same_value(place_of(*save.section(id)), place_of(*again->section(id)))) << text;
  }
}

TEST(JsonOfRows, TheyDumpAsPlainScopesDoAndPackIntoRows) {
  const Save save = *snapshot({.record_names = true}, [](Writer& out) {
    for (std::uint64_t i = 0; i < 30; ++i) {
      out.scope(Key::number(i), [](Writer& guard) {
        guard.write("hp", 1.5F);
        guard.scope("post", [](Writer& post) { post.write("gate", true); });
      });
    }
  });
  const Save again = *packed(dumped(save));
  for (const Reader& in : {save.root(), again.root()}) {
    const Value first = in.value(Key::number(0));
    const Value last = in.value(Key::number(29));
    EXPECT_TRUE(table_of(place_of(first)) == nullptr && table_of(place_of(last)) != nullptr);
    EXPECT_EQ(dumped(last), dumped(first));
  }
  EXPECT_EQ(dumped(again), dumped(save));
}

}  // namespace
}  // namespace hitchless::test::dump_test
