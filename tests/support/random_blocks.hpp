// Blocks of values whose types and contents follow from a seed, for the column codec.
#pragma once

#include <array>
#include <deque>
#include <vector>

#include "blocks/columns/recipe.hpp"
#include "reference_world.hpp"

namespace hitchless::test {

class RandomBlock {
 public:
  /// Each run stops once it has `run_size` bytes.
  RandomBlock(std::uint64_t seed, std::size_t run_size) : random_(seed) {
    detail::Buffer buffer;
    const Shape* shape = &make_shape(0, nullptr);
    for (std::uint32_t runs = 1 + random_.below(3); runs != 0; --runs) {
      for (std::uint32_t gap = random_.below(30); gap != 0; --gap) put(random_.next(), 1);
      if (random_.below(2) == 0) shape = &make_shape(0, nullptr);
      detail::PackedRun& run = buffer.runs[buffer.run_count++];
      run = {&shape->type, static_cast<std::uint32_t>(raw.size())};
      for (; raw.size() < run.offset + run_size; ++run.count) put_value(*shape, 0);
      run.size = static_cast<std::uint32_t>(raw.size() - run.offset);
    }
    put(0, random_.below(3));
    buffer.bytes = raw;
    buffer.used = raw.size();
    if (!append_recipe(buffer, recipe)) std::abort();
  }

  std::vector<std::byte> raw;
  detail::Bytes recipe;

 private:
  struct Shape {
    detail::Type type;
    std::vector<detail::Field> fields;
    std::vector<const Shape*> parts;
    /// How its numbers or its strings vary.
    std::uint32_t manner = 0;
    mutable std::uint64_t last = 0;
  };

  Shape& make_shape(int depth, const Shape* holder) {
    Shape& shape = shapes_.emplace_back();
    shape.manner = random_.below(9);
    const std::uint32_t choice = depth == 0 ? random_.below(30) : random_.below(depth < 4 ? 12 : 7);
    if (choice < 7) {
      constexpr std::array kinds{Kind::u8,  Kind::u16,    Kind::u32,   Kind::u32,
                                 Kind::u64, Kind::string, Kind::string};
      shape.type = *detail::builtin_type(kinds[choice]);
    } else if (choice < 11) {
      const bool holds_itself = choice == 10 && holder != nullptr;
      shape.parts = {holds_itself ? holder : &make_shape(depth + 1, nullptr)};
      constexpr std::array kinds{Kind::array, Kind::optional, Kind::fixed_array, Kind::array};
      shape.type = {.kind = kinds[choice - 7], .element = &shape.parts[0]->type};
      if (choice == 9) shape.type.length = depth == 1 && shape.manner < 3 ? 17 : 2;
    } else {
      for (std::uint32_t count = 1 + random_.below(depth == 0 ? 12 : 4); count != 0; --count) {
        shape.parts.push_back(&make_shape(depth + 1, &shape));
        shape.fields.push_back({{}, {}, &shape.parts.back()->type});
      }
      shape.type = {.kind = Kind::record, .fields = shape.fields};
    }
    return shape;
  }

  void put(std::uint64_t number, std::size_t size) {
    for (std::size_t i = 0; i < size; ++i) raw.push_back(static_cast<std::byte>(number >> (8 * i)));
  }

  std::uint64_t next_number(const Shape& shape) {
    const std::uint64_t any = random_.next();
    const std::array<std::uint64_t, 9> manners{any,
                                               42,
                                               any % 50,
                                               (any % 9) - 4,
                                               any & 0x8181818181818181,
                                               shape.last + 1,
                                               shape.last + (any % 4),
                                               random_.below(4) == 0 ? any : 7,
                                               random_.below(90) == 0 ? any : shape.last};
    return shape.last = manners[shape.manner];
  }

  void put_value(const Shape& shape, int depth) {
    if (shape.type.fixed_size != 0) {
      put(next_number(shape), shape.type.fixed_size);
    } else if (shape.type.kind == Kind::string) {
      reference::Random letters(next_number(shape));
      const std::uint32_t size = letters.below(letters.below(8) == 0 ? 60 + shape.manner : 20);
      put(size, 4);
      for (std::uint32_t i = 0; i < size; ++i) put('a' + letters.below(4), 1);
    } else if (shape.type.kind == Kind::record) {
      for (const Shape* part : shape.parts) put_value(*part, depth);
    } else {
      std::uint32_t count = shape.type.length;
      if (count == 0) {
        const bool is_optional = shape.type.kind == Kind::optional;
        count = depth < 3 ? random_.below(is_optional ? 2 : 4) : 0;
        put(count, is_optional ? 1 : 4);
      }
      for (; count != 0; --count) put_value(*shape.parts[0], depth + 1);
    }
  }

  reference::Random random_;
  std::deque<Shape> shapes_;
};

}  // namespace hitchless::test
