// The random engines, by the state that the standard defines for each.
//
// libc++ and MSVC print just that. libstdc++ prints its own array and then a place in it, and reads
// the same. The others never reach that last number, so it is always offered to them.
#pragma once

#include <hitchless/core/reader.hpp>
#include <hitchless/detail/standard/engine_text.hpp>
#include <hitchless/writer.hpp>

#include <algorithm>
#include <random>

namespace hitchless {

namespace detail {

/// Holds an engine's numbers. Its own `result_type` has another width from platform to platform.
template <class Engine>
using WordOf = std::conditional_t<((Engine::max)() > UINT32_MAX), std::uint64_t, std::uint32_t>;

template <class Engine>
constexpr bool is_in_range(WordOf<Engine> word) {
  // One comparison, which no compiler finds pointless where the range is the type's own.
  return std::uint64_t{word} - (Engine::min)() <= std::uint64_t{(Engine::max)()} - (Engine::min)();
}

/// False unless there are exactly that many, and `Engine` could have made each.
template <class Engine, std::size_t Size>
bool read_words(const Value& stored, std::array<WordOf<Engine>, Size>& words) {
  return stored.size() == Size && stored.read(words) &&
         std::all_of(words.begin(), words.end(), is_in_range<Engine>);
}

template <class C>
void fail_for_engine_text(BasicWriter<C>& out) {
  out.fail({ErrorCode::unsupported,
            "this standard library prints a random engine in a way that Hitchless does not know"});
}

template <class Engine>
class TwisterFormatter {
  using Word = WordOf<Engine>;
  static constexpr std::size_t length = Engine::state_size;
  /// The latest words of the engine's sequence, the oldest first.
  using State = std::array<Word, length>;

 public:
  template <class C>
  static void write(BasicWriter<C>& out, const Engine& engine) {
    const PrintedNumbers<length + 1> printed(engine);
    State state;
    for (std::size_t i = 0; i < length; ++i) state[i] = static_cast<Word>(printed[i]);
    std::size_t drawn = 0;
    if (printed.count() == length) {
      drawn = place_in_array(engine);
    } else if (printed.count() == length + 1 && printed[length] <= length) {
      // Its array runs ahead of the numbers that it has given out.
      drawn = static_cast<std::size_t>(printed[length]);
      rewind(state, length - drawn);
    } else {
      fail_for_engine_text(out);
    }
    out.write("state", state);
    out.write("drawn", static_cast<std::uint32_t>(drawn % length));
  }

  /// `drawn` does not change the sequence. It gives the engine its old place in its array, without
  /// which libstdc++ would not call the two equal.
  static bool read(const Reader& in, Engine& engine) {
    State state;
    if (!read_words<Engine>(in.value("state"), state)) return false;
    const std::size_t drawn = in.get("drawn", std::uint32_t{0}) % length;
    rewind(state, drawn);
    if (!EngineText().add(state).add(length).read_into(engine)) return false;
    engine.discard(drawn);
    return true;
  }

 private:
  /// Turns the state into that of `steps` numbers earlier.
  static void rewind(State& state, std::size_t steps) {
    constexpr Word top_bit = Word{1} << (Engine::word_size - 1);
    constexpr Word lower = (Word{1} << Engine::mask_bits) - 1;
    constexpr auto twist = static_cast<Word>(Engine::xor_mask);
    static_assert((twist & top_bit) != 0 && Engine::shift_size < length,
                  "This Mersenne twister forgets its past, and cannot be saved. Use std::mt19937.");
    if (steps == 0) return;
    // The newest word was made from the oldest one's lower bits, the upper bits of the one before,
    // and the word `shift_size` after that one.
    const auto sources_of = [&](std::size_t newest) {
      const Word mixed = state[newest] ^ state[(newest + Engine::shift_size) % length];
      return (mixed & top_bit) != 0 ? ((mixed ^ twist) << 1) | 1 : mixed << 1;
    };
    for (std::size_t step = 0; step <= steps; ++step) {
      const std::size_t newest = ((2 * length) - 1 - step) % length;
      const Word sources = sources_of(newest);
      Word& oldest = state[(newest + 1) % length];
      oldest = (oldest & ~lower) | (sources & lower);
      if (step != steps) state[newest] = sources & ~lower;
    }
    std::rotate(state.begin(), std::prev(state.end(), static_cast<std::ptrdiff_t>(steps)),
                state.end());
  }

  /// For a library that does not print it. Both layouts are fixed by their ABIs.
  static std::size_t place_in_array([[maybe_unused]] const Engine& engine) {
#if defined(_LIBCPP_VERSION)
    return detail::bit_cast<std::array<std::size_t, sizeof engine / sizeof(std::size_t)>>(
        engine)[length * sizeof(typename Engine::result_type) / sizeof(std::size_t)];
#elif defined(_MSVC_STL_VERSION)
    return detail::bit_cast<std::array<unsigned, sizeof engine / sizeof(unsigned)>>(engine)[0];
#else
    return 0;
#endif
  }
};

template <class Engine>
struct CarryFormatter {
  static constexpr std::size_t length = Engine::long_lag;
  using State = std::array<WordOf<Engine>, length>;

  template <class C>
  static void write(BasicWriter<C>& out, const Engine& engine) {
    const PrintedNumbers<length + 2> printed(engine);
    const bool has_place = printed.count() == length + 2;
    if (!has_place && printed.count() != length + 1) fail_for_engine_text(out);
    const auto oldest = static_cast<std::size_t>(has_place ? printed[length + 1] : 0);
    State state;
    for (std::size_t i = 0; i < length; ++i)
      state[i] = static_cast<WordOf<Engine>>(printed[(oldest + i) % length]);
    out.write("state", state);
    out.write("carry", printed[length] != 0);
  }

  static bool read(const Reader& in, Engine& engine) {
    State state;
    bool carry = false;
    return read_words<Engine>(in.value("state"), state) && in.read("carry", carry) &&
           EngineText().add(state).add(carry ? 1 : 0).add(0).read_into(engine);
  }
};

}  // namespace detail

/// Its one member is its state, which is also a seed that gives that state.
template <class Number, Number Multiplier, Number Increment, Number Modulus>
struct Formatter<std::linear_congruential_engine<Number, Multiplier, Increment, Modulus>> {
  using Engine = std::linear_congruential_engine<Number, Multiplier, Increment, Modulus>;
  using Word = detail::WordOf<Engine>;

  static Word to_saved(const Engine& engine) {
    return static_cast<Word>(detail::bit_cast<Number>(engine));
  }
  static bool from_saved(Word state, Engine& engine) {
    if (!detail::is_in_range<Engine>(state)) return false;
    engine.seed(static_cast<Number>(state));
    return true;
  }
};

template <class Number, std::size_t W, std::size_t N, std::size_t M, std::size_t R, Number A,
          std::size_t U, Number D, std::size_t S, Number B, std::size_t T, Number C, std::size_t L,
          Number F>
struct Formatter<std::mersenne_twister_engine<Number, W, N, M, R, A, U, D, S, B, T, C, L, F>>
    : detail::TwisterFormatter<
          std::mersenne_twister_engine<Number, W, N, M, R, A, U, D, S, B, T, C, L, F>> {};

template <class Number, std::size_t Bits, std::size_t ShortLag, std::size_t LongLag>
struct Formatter<std::subtract_with_carry_engine<Number, Bits, ShortLag, LongLag>>
    : detail::CarryFormatter<std::subtract_with_carry_engine<Number, Bits, ShortLag, LongLag>> {};

// An adaptor prints its base, and then numbers of its own.

template <class Base, std::size_t BlockSize, std::size_t UsedBlock>
struct Formatter<std::discard_block_engine<Base, BlockSize, UsedBlock>> {
  using Engine = std::discard_block_engine<Base, BlockSize, UsedBlock>;

  template <class C>
  static void write(detail::BasicWriter<C>& out, const Engine& engine) {
    out.write("base", engine.base());
    out.write("used", detail::PrintedNumbers<1>(engine)[0]);
  }
  static bool read(const Reader& in, Engine& engine) {
    Base base = engine.base();
    std::uint64_t used = 0;
    return in.read("base", base) && in.read("used", used) && used <= UsedBlock &&
           detail::EngineText().add(base).add(used).read_into(engine);
  }
};

template <class Base, std::size_t TableSize>
struct Formatter<std::shuffle_order_engine<Base, TableSize>> {
  using Engine = std::shuffle_order_engine<Base, TableSize>;
  using Word = detail::WordOf<Engine>;

  template <class C>
  static void write(detail::BasicWriter<C>& out, const Engine& engine) {
    const detail::PrintedNumbers<TableSize + 1> printed(engine);
    const std::size_t last = printed.count() - 1;
    std::array<Word, TableSize> table;
    for (std::size_t i = 0; i < TableSize; ++i)
      table[i] = static_cast<Word>(printed[last - TableSize + i]);
    out.write("base", engine.base());
    out.write("table", table);
    out.write("last", static_cast<Word>(printed[last]));
  }
  static bool read(const Reader& in, Engine& engine) {
    Base base = engine.base();
    std::array<Word, TableSize> table;
    Word last = 0;
    return in.read("base", base) && detail::read_words<Engine>(in.value("table"), table) &&
           in.read("last", last) && detail::is_in_range<Engine>(last) &&
           detail::EngineText().add(base).add(table).add(last).read_into(engine);
  }
};

/// It has no state of its own.
template <class Base, std::size_t Bits, class Number>
struct Formatter<std::independent_bits_engine<Base, Bits, Number>> {
  using Engine = std::independent_bits_engine<Base, Bits, Number>;

  static const Base& to_saved(const Engine& engine) { return engine.base(); }
  static void from_saved(const Base& base, Engine& engine) { engine = Engine(base); }
};

}  // namespace hitchless
