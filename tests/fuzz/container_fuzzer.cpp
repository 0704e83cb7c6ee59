// Loads, verifies and salvages a file, as it is and with its checksums repaired.
#include <hitchless/core/detail/container/section_data.hpp>
#include <hitchless/io/save_files.hpp>
#include <hitchless/io/streams.hpp>

#include "fuzz/sample.hpp"
#include "support/save_bytes.hpp"

namespace hitchless::fuzz {
namespace {

/// Whatever was read can be written, and is then read back the same.
void check_rewrite(const Save& save) {
  test::VectorSink sink;
  require(static_cast<bool>(save_to(sink, save, {.compress = false, .limits = limits})));
  const Save again = *load_from(sink.bytes, {.limits = limits});
  const auto before = detail::bytes_of(save.root_document());
  const auto after = detail::bytes_of(again.root_document());
  require(std::equal(before.begin(), before.end(), after.begin(), after.end()));
  require(again.metadata() == save.metadata() && again.sections().size() == save.sections().size());
}

void read_file(std::span<const std::byte> file) {
  test::MeteredAllocator memory;
  const LoadOptions options{
      .codec = std::make_shared<test::RunLengthCodec>(), .limits = limits, .allocator = &memory};
  SpanSource source(file);
  const auto save = load_from(source, options);
  require(memory.peak <= (20 * limits.max_decoded_size) + (64 * file.size()));
  const bool listed = static_cast<bool>(load_info_from(source, options));
  const bool verified = static_cast<bool>(verify_checksums(source, options));
  const auto salvaged = salvage(source, options);
  if (salvaged) check_rewrite(salvaged->save);
  if (!save) return;
  require(listed && verified && salvaged && salvaged->damage.empty());
  require(save->time_since_saved().count() >= 0);
  check_rewrite(*save);
}

}  // namespace
}  // namespace hitchless::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto input = std::as_bytes(std::span(data, size));
  hitchless::fuzz::read_file(input);
  hitchless::test::SaveBytes repaired(input.begin(), input.end());
  hitchless::test::repair_checksums(repaired);
  hitchless::fuzz::read_file(repaired);
  return 0;
}
