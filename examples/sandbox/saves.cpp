#include "saves.hpp"

#include "drawing.hpp"

using hitchless::Capture;
using hitchless::Result;
using hitchless::Save;

Saves::Saves(Playground& playground, std::string_view folder)
    : playground_(playground), store_(must(hitchless::SaveStore::open(folder))) {
  refresh_slots();
}

void Saves::after_step() {
  if (checkpoint_timer_.advance(Playground::tick)) checkpoint();
  if (autosave_.advance(Playground::tick)) save(hitchless::Slot::automatic());
}

void Saves::finish() {
  do {
    must(store_.flush());
  } while (store_.run_callbacks() != 0);
}

void Saves::save(const hitchless::Slot& slot) {
  const hitchless::SaveOptions options{
      .play_time = duration_cast<std::chrono::milliseconds>(playground_.world().game_time()),
      .thumbnail_later = true};
  const hitchless::SaveTicket ticket = store_.save(slot, options, [&](Capture& capture) {
    playground_.world().save(capture);
    capture.game_metadata(
        [&](hitchless::Writer& out) { out.write("bodies", playground_.physics().GetBodyCount()); });
  });
  // The writer compresses the world while the picture is drawn.
  succeeded(ticket.set_thumbnail(draw_thumbnail(playground_.physics())));
  autosave_.started(ticket);
  ticket.on_done([this, ticket](const Result<void>& saved) {
    if (!succeeded(saved)) return;
    const auto capture = duration_cast<std::chrono::microseconds>(ticket.stats().caller_time);
    status_ = "Saved " + std::string(ticket.slot()) + ", captured in " +
              std::to_string(capture.count()) + " us";
    refresh_slots();
  });
}

void Saves::load_latest(std::optional<hitchless::SaveKind> kind) {
  restore_when_done(store_.load_latest_async({.kind = kind}));
}

void Saves::checkpoint() {
  checkpoint_timer_.restart();
  succeeded(checkpoints_.capture([&](Capture& capture) { playground_.world().save(capture); }));
}

void Saves::rewind() {
  const Save* latest = checkpoints_.find(0);
  if (latest == nullptr) {
    status_ = "No checkpoint is left";
    return;
  }
  restore(*latest, "a checkpoint");
  checkpoints_.drop_latest(1);
}

void Saves::restore_when_done(const hitchless::Ticket<Save>& ticket) {
  ticket.on_done([this](const Result<Save>& save) {
    if (!succeeded(save)) return;
    checkpoint();  // A rewind undoes the load.
    const auto& recovery = save->recovery();
    restore(*save, std::string(save->slot()) +
                       (recovery ? " in place of the damaged " + recovery->failed_slot : ""));
  });
}

void Saves::restore(const Save& save, const std::string& name) {
  const auto report = playground_.world().load(save);
  if (!succeeded(report)) return;
  checkpoint_timer_.restart();
  status_ = "Loaded " + name;
  if (!report->findings.empty()) status_ += ": " + report->text();
}

void Saves::refresh_slots() {
  store_.list_async({.thumbnails = true}).on_done([this](const Result<hitchless::SlotList>& list) {
    if (succeeded(list)) slots_ = *list;
  });
}
