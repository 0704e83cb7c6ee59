#include <hitchless/core/detail/read/document_decoder.hpp>

#include <hitchless/core/detail/base/try.hpp>

#include <array>
#include <atomic>

#include "read/document_builder.hpp"
#include "read/reuse/type_cache.hpp"

namespace hitchless::detail {
namespace {

/// Outlasts its last reference for as long as its decoder wants it.
class ReusedDocument final : public DocumentData {
 public:
  using DocumentData::DocumentData;

  void borrow_from(const Shared<Counted>& owner) noexcept { owner_ = owner; }

  /// Null while anybody holds it.
  Shared<ReusedDocument> take() noexcept {
    if (state_.load(std::memory_order_acquire) != State::idle) return {};
    state_.store(State::held, std::memory_order_relaxed);
    return Shared<ReusedDocument>::share(this);
  }

  /// It goes now, or with its last reference.
  void abandon() noexcept {
    if (state_.exchange(State::abandoned, std::memory_order_acq_rel) == State::idle) destroy();
  }

 private:
  enum class State : std::uint32_t { held, idle, abandoned };  // NOLINT(performance-enum-size)

  void unreferenced() noexcept override {
    owner_ = {};
    if (state_.exchange(State::idle, std::memory_order_acq_rel) == State::abandoned) destroy();
  }

  Shared<Counted> owner_;
  std::atomic<State> state_{State::held};
};

/// Has as many documents as the game has held at once, up to `Size`.
template <std::size_t Size>
class DocumentShelf {
 public:
  DocumentShelf() = default;
  DocumentShelf(const DocumentShelf&) = delete;
  DocumentShelf& operator=(const DocumentShelf&) = delete;
  ~DocumentShelf() {
    for (ReusedDocument* document : made()) document->abandon();
  }

  /// Null if memory ran out.
  Shared<ReusedDocument> take(Allocator* allocator) noexcept {
    for (ReusedDocument* document : made()) {
      if (auto idle = document->take()) return idle;
    }
    auto fresh = Counted::make<ReusedDocument>(allocator, allocator);
    if (!fresh) return {};
    // The oldest makes way, since the game may be keeping it for good.
    if (ReusedDocument* oldest = std::exchange(documents_[next_], fresh.get())) oldest->abandon();
    next_ = (next_ + 1) % Size;
    return fresh;
  }

 private:
  std::span<ReusedDocument*> made() noexcept {
    return std::span(documents_).first(documents_.back() != nullptr ? Size : next_);
  }

  std::array<ReusedDocument*, Size> documents_{};
  std::size_t next_ = 0;
};

}  // namespace

class DocumentDecoder::Memory final : public Counted {
 public:
  explicit Memory(Allocator* allocator) noexcept : types(allocator), parser(allocator) {}

  /// A document grows to the largest section that it has held, so only a few take large ones.
  Shared<ReusedDocument> document_for(std::uint64_t size, Allocator* allocator) noexcept {
    return size <= (16 << 10) ? small_.take(allocator) : large_.take(allocator);
  }

  TypeCache types;
  Parser::Memory parser;

 private:
  DocumentShelf<32> small_;
  DocumentShelf<4> large_;
};

Result<Document> DocumentDecoder::decode(const Input& input, const Limits& limits) noexcept {
  HITCHLESS_ASSERT(!input.owner || input.prefix.empty());
  const std::uint64_t size = std::uint64_t{input.prefix.size()} + input.bytes.size();
  HITCHLESS_TRY(check_decoded_size(size, limits));
  if (!memory_) memory_ = Counted::make<Memory>(allocator_, allocator_);
  auto document = memory_ ? memory_->document_for(size, allocator_) : Shared<ReusedDocument>();
  if (!document) return out_of_memory();

  document->begin(input.data_version);
  if (input.owner) {
    document->borrow_from(input.owner);
    document->set_bytes(input.bytes);
  } else {
    Bytes& content = document->content;
    if (!content.append(input.prefix) || !content.append(input.bytes)) return out_of_memory();
    document->set_bytes(content.span());
  }
  const StoredTypes* earlier =
      input.earlier != nullptr ? &DocumentData::of(*input.earlier).stored_types : nullptr;
  if (!document->stored_types.begin_again(memory_->types, input.data_version, earlier))
    return out_of_memory();

  Parser parser(*document, limits);
  parser.swap(memory_->parser);
  const auto parsed = parser.run(document->bytes.size());
  parser.swap(memory_->parser);
  HITCHLESS_TRY(parsed);
  document->finish();
  return Document(Shared<DocumentData>::adopt(document.detach()));
}

std::size_t definitions_size(const Document& document) noexcept {
  return DocumentData::of(document).stored_types.definitions_size();
}

}  // namespace hitchless::detail
