// Writes the golden saves, or checks a folder of them. Their content is the same everywhere; only
// the random ids and nonces differ.
//
//   golden write FOLDER       Those that this build can write.
//   golden check FOLDER       Those that need zstd or libsodium may be absent.
//   golden check-all FOLDER   None that the folder's format has may be absent.
#include <hitchless/config.hpp>
#include <hitchless/io/sodium_cipher.hpp>

#include <algorithm>
#include <fstream>
#include <iostream>

#include "golden/golden.hpp"

namespace golden {
namespace {

struct Sample {
  std::string_view name;
  void (*write)(hitchless::Capture&) = write_values;
  void (*check)(const hitchless::Save&) = check_values;
  bool named = false;
  bool compressed = false;
  bool encrypted = false;
  /// The first format that has it.
  int format = 1;
  std::size_t buffer_size = 4096;
};

constexpr std::array samples{
    Sample{.name = "plain"},
    Sample{.name = "named", .named = true},
    Sample{.name = "compressed", .compressed = true},
    Sample{.name = "encrypted", .encrypted = true},
    Sample{.name = "scenes", .write = write_scenes, .check = check_scenes},
    Sample{.name = "forms", .write = write_forms, .check = check_forms, .format = 2},
    Sample{.name = "graphs", .write = write_graphs, .check = check_graphs, .format = 2},
    Sample{.name = "columns",
           .write = write_columns,
           .check = check_columns,
           .compressed = true,
           .format = 2,
           .buffer_size = 65536},
};

constexpr hitchless::Timestamp saved_at(std::chrono::microseconds(4'102'444'800'123'456));
constexpr std::array thumbnail{std::byte{0x89}, std::byte{'P'}, std::byte{0}, std::byte{0xFF}};
constexpr std::array<std::byte, 32> cipher_key{std::byte{1}, std::byte{2}, std::byte{3}};
constexpr hitchless::SaveOptions described{
    .title = "Château 世界",
    .game_version = "1.2.3",
    .scene_name = "cave",
    .play_time = std::chrono::milliseconds(5'000'000'000),
    .parent = {{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}},
    .data_version = 3,
    .thumbnail = thumbnail};

struct FixedClock final : hitchless::Clock {
  [[nodiscard]] hitchless::Timestamp now() const noexcept override { return saved_at; }
};

std::string_view current_sample;
bool failed = false;

/// Null unless the sample is encrypted and this build has libsodium.
std::shared_ptr<const hitchless::Cipher> cipher_for(const Sample& sample) {
  if (!sample.encrypted) return nullptr;
  const auto cipher = hitchless::sodium_cipher(cipher_key);
  return cipher ? *cipher : nullptr;
}

bool lacks_codec(const Sample& sample) { return sample.compressed && HITCHLESS_HAS_ZSTD == 0; }
bool lacks_cipher(const Sample& sample) { return sample.encrypted && HITCHLESS_HAS_SODIUM == 0; }

void write_sample(const std::string& folder, const Sample& sample) {
  if (lacks_codec(sample) || lacks_cipher(sample)) return;
  const FixedClock clock;
  auto store = hitchless::SaveStore::open(
      folder, {.pool = {.size = 65536, .buffer_size = sample.buffer_size},
               .keep_backups = false,
               .compress = sample.compressed,
               .cipher = cipher_for(sample),
               .accept_unencrypted = true,
               .clock = &clock});
  if (!expect_success(store)) return;
  hitchless::SaveOptions chosen = described;
  chosen.record_names = sample.named;
  chosen.context = &context();
  expect_success(store->save(sample.name, chosen, sample.write).wait());
}

void check_metadata(const hitchless::Save& save) {
  const hitchless::Metadata& about = save.metadata();
  expect(about.id && about.parent == described.parent, "the ids");
  expect(about.sequence >= 1 && about.sequence <= samples.size(), "the sequence number");
  expect(about.kind == hitchless::SaveKind::manual, "the kind");
  expect(about.time == saved_at && about.play_time == described.play_time, "the times");
  expect(about.title == described.title && about.game_version == described.game_version &&
             about.scene_name == described.scene_name,
         "the metadata's text");
  expect(std::equal(thumbnail.begin(), thumbnail.end(), save.thumbnail().begin(),
                    save.thumbnail().end()),
         "the thumbnail");
}

void expect_refusal(const hitchless::Result<hitchless::Save>& save, hitchless::ErrorCode code,
                    std::string_view cause) {
  if (!expect(!save, "it loaded without its codec or key")) return;
  const std::string_view message = save.error().message();
  expect(save.error().code() == code && message.find(cause) != std::string_view::npos, message);
}

/// That of its first save, or negative without one.
int format_of(const std::string& folder) {
  return std::ifstream(folder + "/plain.sav", std::ios::binary).seekg(8).get();
}

void check_sample(const std::string& folder, const Sample& sample, bool is_required) {
  if (sample.format > std::max(format_of(folder), 1)) return;
  std::ifstream file(folder + '/' + std::string(sample.name) + ".sav", std::ios::binary);
  if (!file) {
    expect(!is_required && (sample.compressed || sample.encrypted), "the file is missing");
    std::cout << sample.name << ": absent\n";
    return;
  }
  const auto save = hitchless::load_from(file, {.cipher = cipher_for(sample)});
  if (lacks_codec(sample)) {
    expect_refusal(save, hitchless::ErrorCode::unsupported, "zstd");
  } else if (lacks_cipher(sample)) {
    expect_refusal(save, hitchless::ErrorCode::wrong_key, "encrypted");
  } else if (expect_success(save)) {
    expect(save->encrypted() == sample.encrypted, "whether it is encrypted");
    check_metadata(*save);
    sample.check(*save);
    for (const hitchless::Member& member : save->root()) {
      if (member.key == "text") expect(member.name == (sample.named ? "text" : ""), "a key's name");
    }
  }
  std::cout << sample.name << ": " << (save ? "loaded" : save.error().message()) << '\n';
}

}  // namespace

bool expect(bool holds, std::string_view what) {
  if (!holds) std::cerr << current_sample << ": wrong: " << what << '\n';
  failed = failed || !holds;
  return holds;
}

}  // namespace golden

int main(int argc, char** argv) {
  const std::string_view command = argc == 3 ? argv[1] : "";
  if (command != "write" && command != "check" && command != "check-all") {
    std::cerr << "usage: golden write|check|check-all FOLDER\n";
    return 2;
  }
  for (const golden::Sample& sample : golden::samples) {
    golden::current_sample = sample.name;
    if (command == "write") {
      golden::write_sample(argv[2], sample);
    } else {
      golden::check_sample(argv[2], sample, command == "check-all");
    }
  }
  golden::current_sample = "world";
  const std::string world = std::string(argv[2]) + "/world";
  if (command == "write") {
    golden::write_world(world);
  } else if (golden::format_of(argv[2]) >= 2) {
    golden::check_world(world);
  }
  return golden::failed ? 1 : 0;
}
