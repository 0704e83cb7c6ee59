#include <hitchless/core/detail/read/document_decoder.hpp>

#include <hitchless/core/detail/base/try.hpp>

#include <atomic>

#include "read/document_builder.hpp"
#include "read/reuse/type_cache.hpp"

namespace hitchless::detail {

/// Outlasts its last reference for as long as its decoder wants it.
class ReusedDocument final : public DocumentData {
 public:
  using DocumentData::DocumentData;

  void borrow_from(const Shared<Counted>& owner) noexcept { owner_ = owner; }

  [[nodiscard]] bool is_idle() const noexcept {
    return state_.load(std::memory_order_acquire) == State::idle;
  }

  /// Only when it is idle.
  Shared<ReusedDocument> take() noexcept {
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
    // It may hold objects of the game's.
    graph_loads.clear();
    owner_ = {};
    if (state_.exchange(State::idle, std::memory_order_acq_rel) == State::abandoned) destroy();
  }

  Shared<Counted> owner_;
  std::atomic<State> state_{State::held};
};

/// Has as many documents as the game has held at once, up to `most`.
class DocumentShelf {
 public:
  DocumentShelf(Allocator* allocator, std::size_t most) noexcept
      : documents_(allocator), most_(most) {}
  DocumentShelf(const DocumentShelf&) = delete;
  DocumentShelf& operator=(const DocumentShelf&) = delete;
  ~DocumentShelf() {
    for (ReusedDocument* document : documents_) document->abandon();
  }

  /// Null if memory ran out.
  Shared<ReusedDocument> take() noexcept {
    // While documents pile up each search goes on from the last, and then they start at the front
    // again. So sections that come in the same order get the memory that they had before.
    std::size_t at = !documents_.empty() && documents_[last_]->is_idle() ? 0 : last_ + 1;
    for (std::size_t left = documents_.size(); left != 0; --left, ++at) {
      if (at == documents_.size()) at = 0;
      if (!documents_[at]->is_idle()) continue;
      last_ = at;
      return documents_[at]->take();
    }
    return add();
  }

 private:
  Shared<ReusedDocument> add() noexcept {
    auto fresh = Counted::make<ReusedDocument>(documents_.allocator(), documents_.allocator());
    if (!fresh) return {};
    if (documents_.size() == most_) {
      // They make way in turn, since the game may be keeping them for good.
      last_ = (last_ + 1) % most_;
      std::exchange(documents_[last_], fresh.get())->abandon();
    } else if (documents_.push_back(fresh.get())) {
      last_ = documents_.size() - 1;
    } else {
      fresh->abandon();
    }
    return fresh;
  }

  Vector<ReusedDocument*> documents_;
  std::size_t most_;
  std::size_t last_ = 0;
};

class DocumentDecoder::Memory final : public Counted {
 public:
  explicit Memory(Allocator* allocator) noexcept
      : types(allocator),
        parser(allocator),
        small_(allocator, 32),
        large_(allocator, 4),
        borrowing_(allocator, SIZE_MAX) {}

  /// A document grows to the largest section that it has held. Copied bytes may come from anyone,
  /// so only a few documents take large ones.
  DocumentShelf& shelf_for(const Input& input) noexcept {
    if (input.owner) return borrowing_;
    return input.bytes.size() <= (16 << 10) ? small_ : large_;
  }

  TypeCache types;
  Parser::Memory parser;

 private:
  DocumentShelf small_;
  DocumentShelf large_;
  DocumentShelf borrowing_;
};

Result<Document> DocumentDecoder::decode(const Input& input, const Limits& limits) noexcept {
  HITCHLESS_ASSERT(!input.owner || input.prefix.empty());
  const std::uint64_t size = std::uint64_t{input.prefix.size()} + input.bytes.size();
  HITCHLESS_TRY(check_decoded_size(size, limits));
  if (!memory_) memory_ = Counted::make<Memory>(allocator_, allocator_);
  auto document = memory_ ? memory_->shelf_for(input).take() : Shared<ReusedDocument>();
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

  Parser parser(*document, limits, std::move(memory_->parser));
  const auto parsed = parser.run(document->bytes.size());
  parser.give_back(memory_->parser);
  HITCHLESS_TRY(parsed);
  document->finish();
  return Document(Shared<DocumentData>::adopt(document.detach()));
}

std::size_t definitions_size(const Document& document) noexcept {
  return DocumentData::of(document).stored_types.definitions_size();
}

}  // namespace hitchless::detail
