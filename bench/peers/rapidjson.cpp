// RapidJSON: the SAX writer into a reused buffer, and in-situ parsing into a preallocated pool.
#ifdef __SSE2__
#define RAPIDJSON_SSE2
#endif
#include <rapidjson/document.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <string>

#include "harness/contender.hpp"
#include "peers/fields.hpp"
#include "positional.hpp"

namespace bench {
namespace {

using JsonWriter = rapidjson::Writer<rapidjson::StringBuffer>;

template <class T>
void write(JsonWriter& writer, const T& value) {
  if constexpr (Record<T>) {
    writer.StartObject();
    for_each_field(value, [&](std::string_view name, const auto& field) {
      writer.Key(name.data(), static_cast<rapidjson::SizeType>(name.size()));
      write(writer, field);
    });
    writer.EndObject();
  } else if constexpr (Tuple<T>) {
    writer.StartArray();
    for_each_field(value,
                   [&](std::string_view /*name*/, const auto& field) { write(writer, field); });
    writer.EndArray();
  } else if constexpr (std::same_as<T, std::string>) {
    writer.String(value.data(), static_cast<rapidjson::SizeType>(value.size()));
  } else if constexpr (std::same_as<T, bool>) {
    writer.Bool(value);
  } else if constexpr (std::floating_point<T>) {
    writer.Double(static_cast<double>(value));
  } else if constexpr (std::same_as<T, std::uint64_t>) {
    writer.Uint64(value);
  } else if constexpr (std::unsigned_integral<T>) {
    writer.Uint(value);
  } else if constexpr (std::signed_integral<T>) {
    writer.Int(value);
  } else {
    writer.StartArray();
    for (const auto& element : value) write(writer, element);
    writer.EndArray();
  }
}

std::string_view text_of(const rapidjson::Value& json) {
  return {json.GetString(), json.GetStringLength()};
}

template <class T>
void read(const rapidjson::Value& json, T& value) {
  if constexpr (Record<T>) {
    const auto members = json.MemberBegin();
    const auto key_at = [&](std::uint32_t i) { return text_of(members[i].name); };
    std::uint32_t expected = 0;
    for_each_field(value, [&](std::string_view name, auto& field) {
      const std::uint32_t index = find_key(name, expected++, json.MemberCount(), key_at);
      if (index < json.MemberCount()) read(members[index].value, field);
    });
  } else if constexpr (Tuple<T>) {
    const rapidjson::Value* next = json.Begin();
    for_each_field(value, [&](std::string_view /*name*/, auto& field) { read(*next++, field); });
  } else if constexpr (std::same_as<T, std::string>) {
    value = text_of(json);
  } else if constexpr (std::same_as<T, bool>) {
    value = json.GetBool();
  } else if constexpr (std::floating_point<T>) {
    value = static_cast<T>(json.GetDouble());
  } else if constexpr (std::unsigned_integral<T>) {
    value = static_cast<T>(json.GetUint64());
  } else if constexpr (std::signed_integral<T>) {
    value = static_cast<T>(json.GetInt64());
  } else {
    value.reserve(json.Size());
    for (const rapidjson::Value& element : json.GetArray()) read(element, value.emplace_back());
  }
}

template <class T>
class RapidJson {
 public:
  explicit RapidJson(const std::vector<T>& data) : pool_(10 * positional::size_of(data)) {}

  std::size_t capture(const std::vector<T>& data, Stopwatch& watch) {
    buffer_.Clear();
    JsonWriter writer(buffer_);
    watch.time([&] { write(writer, data); });
    return buffer_.GetSize();
  }

  void load(std::vector<T>& out, Stopwatch& watch) {
    // Parsing in situ destroys its input. The copy stands for reading the file, so it is untimed,
    // and is padded because the SIMD scanner reads 16 bytes at a time.
    text_.assign(buffer_.GetString(), buffer_.GetSize()).append(16, '\0');
    rapidjson::MemoryPoolAllocator<> allocator(pool_.data(), pool_.size());
    rapidjson::Document document(&allocator);
    watch.time([&] {
      require(!document.ParseInsitu(text_.data()).HasParseError(), "the JSON does not parse");
      read<std::vector<T>>(document, out);
    });
    require(allocator.Capacity() <= pool_.size(), "the document outgrew its preallocated pool");
  }

 private:
  rapidjson::StringBuffer buffer_;
  std::string text_;
  std::vector<char> pool_;
};

const bool added = add_to_all<RapidJson>("rapidjson", {.slow = true});

}  // namespace
}  // namespace bench
