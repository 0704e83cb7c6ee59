// Pairs of an old and a new type, generated from seeds at compile time, with random values. A model
// says what each read must give. It gives that and true, or false: never another value with true.
#include <gtest/gtest.h>

#include <random>

#include "support/reload.hpp"

namespace hitchless::type_pairs_test {

using Random = std::mt19937;

// Each change has the types `Old` and `New`, `make(random)` for an old value, and
// `expect(old, fresh)`, which turns a default new value into the loaded one and says if all fitted.

template <class From, class To>
struct NumberChange {
  using Old = From;
  using New = To;

  static Old make(Random& random) {
    constexpr std::array values{0.0,   1.0,   1.0,    7.0,     -1.0,       0.5,
                                127.0, 128.0, -129.0, 65536.0, 16777217.0, 5e9};
    for (;;) {
      if (const double value = values[random() % values.size()]; holds<Old>(value))
        return static_cast<Old>(value);
    }
  }
  static bool expect(Old old, New& fresh) {
    const auto value = static_cast<double>(old);
    const bool rounds = std::floating_point<Old> && std::floating_point<New>;
    if (!rounds && !holds<New>(value)) return false;
    fresh = static_cast<New>(value);
    return true;
  }

 private:
  template <class T>
  static bool holds(double value) {
    return value >= static_cast<double>(std::numeric_limits<T>::lowest()) &&
           value <= static_cast<double>(std::numeric_limits<T>::max()) &&
           static_cast<double>(static_cast<T>(value)) == value;
  }
};

template <class To>
struct TextChange {
  using Old = std::string;
  using New = To;

  static Old make(Random& random) { return Old(random() % 30, '1'); }
  static bool expect([[maybe_unused]] const Old& old, [[maybe_unused]] New& fresh) {
    if constexpr (std::same_as<New, Old>) fresh = old;
    return std::same_as<New, Old>;
  }
};

enum class OldFlags { first = 1, second = 2, removed = 4 };
HITCHLESS_ENUM(OldFlags, first, second, removed)
enum class NewFlags { added = 1, second = 4, first = 8 };
HITCHLESS_ENUM(NewFlags, added, second, first)

struct FlagsChange {
  using Old = OldFlags;
  using New = NewFlags;

  static Old make(Random& random) { return static_cast<Old>(random() % 6); }
  static bool expect(Old old, New& fresh) {
    const auto bits = static_cast<unsigned>(old);
    fresh = static_cast<New>(((bits & 1) * 8) | ((bits & 2) * 2));
    return bits < 4;
  }
};

struct UnitChange {
  using Old = std::chrono::milliseconds;
  using New = std::chrono::seconds;

  static Old make(Random& random) { return Old(std::array{0, 3000, -1000, 1500}[random() % 4]); }
  static bool expect(Old old, New& fresh) {
    fresh = std::chrono::duration_cast<New>(old);
    return fresh == old;
  }
};

template <class T>
using Triple = std::array<T, 3>;

template <class Inner, template <class...> class List>
struct ListChange {
  using Old = std::vector<typename Inner::Old>;
  using New = List<typename Inner::New>;

  static Old make(Random& random) {
    Old old;
    for (auto left = random() % 5; left != 0; --left) old.push_back(Inner::make(random));
    return old;
  }
  static bool expect(const Old& old, New& fresh) {
    if constexpr (requires { fresh.clear(); }) fresh.resize(old.size());
    bool fits = old.size() <= fresh.size();
    for (std::size_t i = 0; fits && i < old.size(); ++i) {
      typename Inner::New element{};
      fits = Inner::expect(old[i], element);
      fresh[i] = element;
    }
    return fits;
  }
};

template <class Inner>
struct MapChange {
  using Old = std::map<int, typename Inner::Old>;
  using New = std::map<std::uint8_t, typename Inner::New>;

  static Old make(Random& random) {
    Old old;
    for (auto left = random() % 3; left != 0; --left)
      old[static_cast<int>(random() % 280)] = Inner::make(random);
    return old;
  }
  static bool expect(const Old& old, New& fresh) {
    return std::all_of(old.begin(), old.end(), [&](const auto& entry) {
      return entry.first < 256 &&
             Inner::expect(entry.second, fresh[static_cast<std::uint8_t>(entry.first)]);
    });
  }
};

template <class A, class B>
struct OldStruct {
  A kept{};
  int removed = 0;
  B renamed{};
};
template <class A, class B>
constexpr auto hitchless_describe(TypeTag<OldStruct<A, B>>) {
  using Self = OldStruct<A, B>;
  return describe<Self>("Struct", field("kept", &Self::kept), field("removed", &Self::removed),
                        field("before", &Self::renamed));
}

template <class A, class B, bool Migrates>
struct NewStruct {
  B renamed{};
  int added = 5;
  A kept{};
  bool operator==(const NewStruct&) const = default;
};
template <class A, class B, bool Migrates>
constexpr auto hitchless_describe(TypeTag<NewStruct<A, B, Migrates>>) {
  using Self = NewStruct<A, B, Migrates>;
  const auto with = [](auto... steps) {
    return describe<Self>("Struct", field("after", &Self::renamed).formerly("before"),
                          field("added", &Self::added), field("kept", &Self::kept), steps...);
  };
  if constexpr (Migrates) {
    return with(migrate(2, [](const Reader&, Self& self) { ++self.added; }));
  } else {
    return with();
  }
}

template <class A, class B, bool Migrates>
struct StructChange {
  using Old = OldStruct<typename A::Old, typename B::Old>;
  using New = NewStruct<typename A::New, typename B::New, Migrates>;

  static Old make(Random& random) { return {A::make(random), 1, B::make(random)}; }
  static bool expect(const Old& old, New& fresh) {
    fresh.added += Migrates ? 1 : 0;
    return A::expect(old.kept, fresh.kept) && B::expect(old.renamed, fresh.renamed);
  }
};

/// `Inner` is a change of a struct.
template <class Inner, bool StaysOptional>
struct OptionalChange {
  using Old = std::optional<typename Inner::Old>;
  using New =
      std::conditional_t<StaysOptional, std::optional<typename Inner::New>, typename Inner::New>;

  static Old make(Random& random) { return random() % 3 == 0 ? Old() : Inner::make(random); }
  static bool expect(const Old& old, New& fresh) {
    if constexpr (StaysOptional) {
      return !old || Inner::expect(*old, fresh.emplace());
    } else {
      return !old || Inner::expect(*old, fresh);
    }
  }
};

/// `Inner` is a change of a struct. The alternatives are reordered, and the string is removed.
template <class Inner>
struct VariantChange {
  using Old = std::variant<std::string, typename Inner::Old, std::int16_t>;
  using New = std::variant<std::int64_t, typename Inner::New>;

  static Old make(Random& random) {
    const auto choice = random() % 6;
    if (choice == 0) return "gone";
    return choice < 3 ? Old(std::int16_t{-9}) : Old(Inner::make(random));
  }
  static bool expect(const Old& old, New& fresh) {
    if (old.index() == 1) return Inner::expect(std::get<1>(old), fresh.template emplace<1>());
    fresh = std::int64_t{-9};
    return old.index() == 2;
  }
};

/// Written by keys, by a formatter that ignores what its read returns.
template <class T>
struct Keyed {
  T value{};
  bool operator==(const Keyed&) const = default;
};

template <class Inner>
struct KeyedChange {
  using Old = Keyed<typename Inner::Old>;
  using New = Keyed<typename Inner::New>;

  static Old make(Random& random) { return {Inner::make(random)}; }
  static bool expect(const Old& old, New& fresh) { return Inner::expect(old.value, fresh.value); }
};

}  // namespace hitchless::type_pairs_test

template <class T>
struct hitchless::Formatter<hitchless::type_pairs_test::Keyed<T>> {
  using Keyed = type_pairs_test::Keyed<T>;
  static void write(Writer& out, const Keyed& keyed) { out.write("value", keyed.value); }
  static void read(const Reader& in, Keyed& keyed) { in.read("value", keyed.value); }
};

namespace hitchless::type_pairs_test {

constexpr std::uint32_t roll(std::uint32_t seed, std::uint32_t which) {
  return detail::scatter(seed, which);
}

template <std::uint32_t Roll, class... Choices>
using Pick = std::tuple_element_t<Roll % sizeof...(Choices), std::tuple<Choices...>>;

template <std::uint32_t Roll>
using AnyNumber = Pick<Roll, bool, std::int8_t, std::uint8_t, std::int16_t, std::uint32_t,
                       std::int32_t, std::int64_t, std::uint64_t, float, double>;

template <std::uint32_t Seed, int Depth>
struct Generate {
  using A = typename Generate<roll(Seed, 1), Depth - 1>::Change;
  using Struct = StructChange<A, typename Generate<roll(Seed, 2), 0>::Change, Seed % 3 == 0>;
  using Change = Pick<roll(Seed, 3), ListChange<A, std::vector>, ListChange<A, std::deque>,
                      ListChange<A, Triple>, ListChange<Struct, std::vector>, MapChange<A>, Struct,
                      OptionalChange<Struct, Seed % 2 == 0>, VariantChange<Struct>, KeyedChange<A>>;
};

template <std::uint32_t Seed>
struct Generate<Seed, 0> {
  using From = AnyNumber<roll(Seed, 1)>;
  using Numbers = NumberChange<From, AnyNumber<roll(Seed, 2)>>;
  using Change = Pick<roll(Seed, 3), Numbers, Numbers, Numbers, Numbers, NumberChange<From, From>,
                      TextChange<std::string>, TextChange<int>, FlagsChange, UnitChange>;
};

struct Tally {
  int fitted = 0;
  int dropped = 0;
};

template <std::uint32_t Seed>
void check_pair(Tally& tally) {
  using Change = KeyedChange<typename Generate<Seed, 1 + (Seed % 2)>::Change>;
  using New = typename Change::New;
  SCOPED_TRACE(Seed);
  Random random(Seed);
  for (int round = 0; round < 16; ++round) {
    const auto old = Change::make(random);
    New expected;
    const bool fits = Change::expect(old, expected);
    ++(fits ? tally.fitted : tally.dropped);

    // A report takes a read off its quick paths.
    LoadReport report;
    const ReadOptions options{.report = round % 2 == 0 ? &report : nullptr};
    const Document document = test::holding(old, {64});
    New loaded;
    ASSERT_EQ(document.root(options).read("v", loaded), fits) << round;
    ASSERT_TRUE(!fits || loaded == expected) << round;

    // What this build wrote it reads back, with no migration.
    const Document saved_again = test::holding(loaded);
    New again;
    ASSERT_TRUE(saved_again.root(options).read("v", again) && again == loaded) << round;
  }
}

TEST(TypePairs, EachReadGivesTheExpectedValueOrFalse) {
#ifdef HITCHLESS_FEWER_TYPE_PAIRS
  constexpr int pairs = 6;
#else
  constexpr int pairs = 32;
#endif
  Tally tally;
  [&]<std::uint32_t... Seed>(std::integer_sequence<std::uint32_t, Seed...>) {
    (check_pair<Seed + 1>(tally), ...);
  }(std::make_integer_sequence<std::uint32_t, pairs>());
  EXPECT_GT(tally.fitted, 3 * pairs);
  EXPECT_GT(tally.dropped, 3 * pairs);
}

}  // namespace hitchless::type_pairs_test
