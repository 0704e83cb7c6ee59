// Slots and tickets.
#include <hitchless/io/faulty_storage.hpp>
#include <hitchless/io/memory_storage.hpp>

#include "api/api.hpp"

namespace api::slots {
namespace {

void use_ticket(SaveStore& store) {
  const SaveOptions options{.title = "Title",
                            .game_version = "1.2",
                            .scene_name = "Cave",
                            .play_time = 5s,
                            .parent = {{1}},
                            .thumbnail = {},
                            .thumbnail_later = true};
  const SaveTicket ticket = store.save("first", options, [](Capture& capture) {
    write_gold(capture.root());
    capture.game_metadata(write_gold);
  });
  bool told = false;
  CHECK(ticket.on_done([&](const Result<void>& saved) { told = static_cast<bool>(saved); }));
  CHECK(ticket.set_thumbnail(picture));
  while (store.pump(1ms)) {
  }
  CHECK(ticket.ready() && ticket.progress() == 1 && store.run_callbacks() == 1 && told);
  CHECK(ticket.wait() && ticket.slot() == "first" && !ticket.superseded());
  const SaveStats stats = ticket.stats();
  CHECK(stats.caller_time + stats.queue_wait + stats.compress_time + stats.write_time +
            stats.sync_time + stats.time_to_durable >=
        0ns);
  CHECK(stats.raw_bytes > 0 && stats.buffers_used > 0 && stats.pool_growth == 0);

  const SlotList slots = *store.list({.thumbnails = true});
  CHECK(slots.size() == 1 && !slots.empty() && slots.begin() + 1 == slots.end());
  const SlotInfo& slot = slots[0];
  CHECK(slot.name == "first" && !slot.problem && !slot.has_backup && !slot.backup);
  const SaveInfo& info = *slot.save;
  CHECK(info.game_metadata().contains("gold") && info.thumbnail().size() == info.thumbnail_size());
  CHECK(info.slot() == "first" && info.file_size() == stats.stored_bytes && !info.encrypted());
  const Metadata& metadata = info.metadata();
  CHECK(metadata.id == ticket.id() && metadata.parent && to_string(metadata.id).size() == 32);
  CHECK(metadata.sequence == 1 && metadata.kind == SaveKind::manual && metadata.play_time == 5s);
  CHECK(metadata.title == "Title" && metadata.game_version == "1.2" &&
        metadata.scene_name == "Cave");
  CHECK(metadata.time > Timestamp() && info.time_since_saved() >= 0us);
}

void use_slots(SaveStore& store) {
  static constexpr Slot named = "name";
  static_assert(Slot::quick().kind() == SaveKind::quick && named.name() == "name");
  CHECK(to_string(named.kind()) == "manual");
  CHECK(store.copy("first", "a") && store.copy_async("first", "a", IfExists::replace).wait());
  CHECK(store.rename("a", "b", IfExists::fail) && store.rename_async("b", "c").wait());
  CHECK(*store.exists("c") && store.remove("c") && !*store.exists_async("c").wait());
  CHECK(store.forget_parent().wait() && store.list_async().wait());

  OpenSave open = store.begin_save(Slot::quick());
  write_gold(open.capture.root());
  open.capture.finish();
  open.capture.cancel();
  AutosaveTimer timer(AutosaveTimer::Seconds(60));
  CHECK(timer.advance(61s));
  timer.started(store.save(Slot::automatic(), write_gold));
  timer.restart();
  CHECK(store.flush(1min) && timer.last().ready() && open.ticket.wait());
  CHECK(has_gold(store.load_latest({.kind = SaveKind::quick, .decode = Decode::all})));
  CHECK(has_gold(store.load_latest_async().wait()) &&
        store.remove_async(open.ticket.slot()).wait());
}

void use_recovery(SaveStore& store, MemoryStorage& files) {
  CHECK(store.save("first", write_gold).wait() && files.contents("first.sav"));
  files.put("first.sav", picture);
  CHECK(!store.load("first", {.from = LoadFrom::save_only, .decode = Decode::root_only}));
  const Ticket<Save> ticket = store.load_async("first");
  const Save save = *ticket.wait();
  const Recovery& recovery = *save.recovery();
  CHECK(recovery.stand_in == Recovery::StandIn::backup && recovery.failed_slot == "first");
  CHECK(!recovery.cause.message().empty());
}

void use_playthroughs(SaveStore& store, MemoryStorage& files) {
  set_data_version(2);
  CHECK(store.forget_parent().wait() &&
        store.save("zoe", {.playthrough = "Zoë"}, write_gold).wait());
  set_data_version(1);
  const Save save = *store.load_latest({.playthrough = "Zoë"});
  CHECK(save.metadata().playthrough == "Zoë" && save.metadata().data_version == 2);
  CHECK(data_version() == 1 && save.from_newer_game() && save.conflicts().empty());
  set_data_version(0);
  const SlotList own = *store.list({.playthrough = "Zoë"});
  CHECK(!own.empty() && own[0].name == "zoe");

  // A file that cannot be read is set aside, rather than overwritten.
  files.put("odd.sav", picture);
  CHECK(store.save("odd", write_gold).wait());
  const SlotList aside = *store.list({.set_aside = true});
  CHECK(!aside.empty() && store.remove_set_aside(aside[0].name));
  CHECK(!store.restore(aside[0].name, "back") &&
        !store.restore_async(aside[0].name, "back", IfExists::replace).wait());
}

void use_faults(SaveStore& store, FaultyStorage& disk) {
  using Operation = FaultyStorage::Operation;
  disk.fail(Operation::commit, FaultyStorage::always, ErrorCode::storage_full);
  CHECK(store.save("first", write_gold).wait().error().code() == ErrorCode::storage_full);
  disk.slow_down(std::chrono::milliseconds(1));
  disk.block();
  disk.block(Operation::read);
  disk.release();
  disk.full_after(0);
  disk.cut_power_after(0);
  disk.heal();
  disk.settle_after(1);
  disk.set_can_wait(true);
  CHECK(store.save("first", write_gold).wait());
  CHECK(!disk.wait_until_holding(std::chrono::milliseconds(0)));
  CHECK(!disk.is_holding() && !disk.lost_power());
  CHECK(disk.operations() > disk.operations(Operation::commit));
  CHECK(disk.bytes_read() > 0 && disk.bytes_written() > 0);
}

}  // namespace
}  // namespace api::slots

void api::use_store() {
  const auto files = std::make_shared<MemoryStorage>();
  const auto disk = std::make_shared<FaultyStorage>(files);
  SaveStore store = *SaveStore::open_async(disk, {.mode = WorkMode::pumped,
                                                  .pool = {.size = 1 << 20, .max_size = 1 << 22},
                                                  .keep_quick = 1,
                                                  .keep_automatic = 1,
                                                  .keep_backups = true,
                                                  .thumbnail_timeout = 1min,
                                                  .compress = false,
                                                  .limits = {}});
  CHECK(store.opened().wait());
  slots::use_ticket(store);
  slots::use_slots(store);
  slots::use_recovery(store, *files);
  slots::use_playthroughs(store, *files);
  slots::use_faults(store, *disk);
}
