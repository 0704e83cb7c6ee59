// The database has one object store, "files". Its record "index" is [stamp, [[name, key], ...]],
// and each key names a file's record, so keeping a backup copies nothing. Every change
// is one transaction that replaces the index, provided that the files it touches are still those
// that this tab last saw. The stamp is new with each change, as tabs of earlier releases expect.
#ifdef __EMSCRIPTEN__

#include "storage/browser/database.hpp"

#include <emscripten.h>

namespace hitchless::detail::browser {

extern "C" EMSCRIPTEN_KEEPALIVE void hitchless_resume(Resume resume, void* argument) {
  resume(argument);
}

// No for...of or destructuring here: the minifier of Emscripten 3.1.6 breaks them.
// clang-format off
EM_JS(bool, hitchless_js_is_node, (), {
  return typeof indexedDB == "undefined" && typeof process == "object";
})

// For the functions below only: what a file's record holds, and how it is read.
//
// A small file's record is its bytes. That of a larger save is {head, tail, blob}. The blob is the
// whole file, which the browser leaves on disk until a part is asked for, and keeps for its readers
// after the record is deleted. The head and the tail are all that a listing reads.
EM_JS(void, hitchless_js_records, (), {
  if (hitchless_js_records.state) return hitchless_js_records.state;

  const headerSize = 40, trailerSize = 80;
  const smallBody = 32 << 10, readAhead = 1 << 20, mostKept = 2 << 20;
  const fetching = new Set();

  const join = (chunks, start, end) => {
    const bytes = new Uint8Array(end - start);
    let offset = 0;
    chunks.forEach((chunk) => {
      const part = chunk.subarray(Math.max(start - offset, 0), Math.max(end - offset, 0));
      if (part.length) bytes.set(part, Math.max(offset - start, 0));
      offset += chunk.length;
    });
    return bytes;
  };

  // From the trailer of a save. Any other file has no body.
  const endOfBody = (chunks, size) => {
    if (size < headerSize + trailerSize) return 0;
    const trailer = new DataView(join(chunks, size - trailerSize, size).buffer);
    const field = (at) => trailer.getUint32(at, true) + trailer.getUint32(at + 4, true) * 0x100000000;
    return field(64) == size && field(40) <= size ? field(40) : 0;
  };

  const make = (chunks, allowsBlob) => {
    const size = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
    const end = endOfBody(chunks, size);
    if (!allowsBlob || end <= smallBody) return join(chunks, 0, size);
    return {"head": join(chunks, 0, headerSize), "tail": join(chunks, end, size), "blob": new Blob(chunks)};
  };

  const rangeOf = (start, bytes) => ({start, end: start + bytes.length, bytes});

  // A range is {start, end}, and once it has arrived also `bytes` or `hasFailed`.
  class OpenFile {
    constructor(record) {
      this.blob = record["blob"];
      this.size = this.blob ? this.blob.size : record.length;
      this.ends = !this.blob ? [rangeOf(0, record)] :
          [rangeOf(0, record["head"]), rangeOf(this.size - record["tail"].length, record["tail"])];
      this.ranges = [];  // The newest first.
    }

    find(start, end) {
      const covers = (range) => range.start <= start && end <= range.end;
      return this.ends.find(covers) || this.ranges.find(covers);
    }

    // Older ranges make room, but not one that is still being waited for.
    add(start, end) {
      const last = this.ranges[0];
      const goesOn = last && start >= last.start && start <= last.end + smallBody;
      const range = {start, end: goesOn ? Math.min(Math.max(end, start + readAhead), this.size) : end};
      let kept = 0;
      this.ranges = [range].concat(this.ranges.filter(
          (old) => old.isAwaited || (!old.hasFailed && (kept += old.end - old.start) <= mostKept)));
      return range;
    }

    fetch(range) {
      const done = this.blob.slice(range.start, range.end).arrayBuffer()
          .then((buffer) => { range.bytes = new Uint8Array(buffer); }, () => { range.hasFailed = true; })
          .then(() => { fetching.delete(done); });
      fetching.add(done);
    }

    prefetch(start, end) {
      let range = this.find(start, end);
      if (!range) this.fetch(range = this.add(start, end));
      range.isAwaited = !range.bytes && !range.hasFailed;
      return !range.isAwaited;
    }

    // A synchronous request is the one way for a page to wait for a blob. It gives only text, in
    // which this character set keeps each byte; the dash stops bytes from passing for a byte order
    // mark. A page's security policy may forbid it.
    waitFor(range) {
      const url = URL.createObjectURL(new Blob(["-", this.blob.slice(range.start, range.end)]));
      const request = new XMLHttpRequest();
      try {
        request.open("GET", url, false);
        request.overrideMimeType("text/plain; charset=x-user-defined");
        request.send();
      } catch (error) {
        return false;
      } finally {
        URL.revokeObjectURL(url);
      }
      const text = request.responseText;
      if (text.length != 1 + range.end - range.start) return false;
      const bytes = range.bytes = new Uint8Array(text.length - 1);
      for (let i = 0; i < bytes.length; ++i) bytes[i] = text.charCodeAt(i + 1);
      return true;
    }

    read(start, end) {
      const known = this.find(start, end);
      const range = known || this.add(start, end);
      // The next reader tries again.
      if (range.hasFailed) this.ranges = this.ranges.filter((other) => other != range);
      else if (!range.bytes && !this.waitFor(range) && !known) this.fetch(range);
      return range;
    }
  }

  return hitchless_js_records.state = {
    make,
    open: (record) => new OpenFile(record),
    fetched: () => Promise.all(Array.from(fetching)),
  };
})

// For the functions below only: the table of objects, and the class of a database.
EM_JS(void, hitchless_js_shared, (), {
  if (hitchless_js_shared.state) return hitchless_js_shared.state;

  const answer = (request) => new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
  const records = hitchless_js_records();
  const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
  const keyOf = (file) => file && file.key;

  const readIndex = async (store) => {
    const index = await answer(store.get("index")) || ["", []];
    return new Map(index[1].map((entry) => [entry[0], {key: entry[1], record: null}]));
  };

  // Destroyed stores that are still working, each as {name, number, done}. Numbers count mounts.
  const finishing = new Set();
  let mounts = 0;

  class Database {
    constructor(name) {
      this.name = "hitchless:" + name;
      this.files = new Map();  // Each is {key, record}.
      this.connection = null;
      this.channel = null;
      this.queue = Promise.resolve();
      this.settled = this.queue;  // The end of the last change.
      this.busy = false;
      this.error = null;
      this.isClosed = false;
      this.mountNumber = 0;
      this.heldMount = null;  // A mount that waits for earlier stores to finish.
      this.resuming = null;   // The finishing store that is running now.
    }

    enqueue(task) {
      const outcome = this.queue.then(task);
      this.queue = outcome.catch(() => {});  // Whoever needs the error has `outcome`.
      return outcome;
    }

    start(task) {
      this.busy = true;
      this.error = null;
      this.settled = this.enqueue(task)
          .catch((error) => { this.error = error || new Error("the transaction was aborted"); })
          .then(() => { this.busy = false; });
    }

    // A game may give the next store this same storage, so a finishing store ignores its mount.
    isUnderWay() {
      return this.busy || (this.heldMount && !this.resuming);
    }

    disconnect() {
      if (this.connection) this.connection.close();
      this.connection = null;
    }

    async begin(mode) {
      if (!this.connection) {
        const opening = indexedDB.open(this.name, 1);
        opening.onupgradeneeded = () => opening.result.createObjectStore("files");
        this.connection = await answer(opening);
        this.connection.onversionchange = this.connection.onclose = () => this.disconnect();
      }
      return this.connection.transaction("files", mode, {"durability": "strict"});
    }

    async attempt(mode, work) {
      const transaction = await this.begin(mode);
      const complete = new Promise((resolve, reject) => {
        transaction.oncomplete = resolve;
        transaction.onabort = () => reject(transaction.error);
      });
      const worked = work(transaction.objectStore("files")).catch((error) => {
        if (!transaction.error) transaction.abort();
        throw transaction.error || error;
      });
      return (await Promise.all([worked, complete]))[0];
    }

    // Resolves with what `work` gives, once the transaction is complete. Safari drops the
    // connections of a page in the background, without telling it, and refuses blobs in a private
    // window. So those errors get a second attempt.
    transact(mode, work) {
      return this.attempt(mode, work).catch((error) => {
        if (!error || !["InvalidStateError", "UnknownError", "DataCloneError"].includes(error.name)) throw error;
        this.disconnect();
        return this.attempt(mode, work);
      });
    }

    // Makes `files`, as the index gave them, this tab's view, reading only the records that it lacks.
    // Chromium keeps a large record in a file of its own, which a cleaner may have deleted. Reading
    // it aborts the transaction, so each has its own, and only that file's record stays null.
    async adopt(files) {
      const known = new Map(Array.from(this.files.values(), (file) => [file.key, file.record]));
      const list = Array.from(files.values());
      for (let i = 0; i < list.length; ++i) {
        const file = list[i];
        file.record = file.record || known.get(file.key) ||
            await this.transact("readonly", (store) => answer(store.get(file.key))).catch(() => null);
      }
      this.files = files;
      const unread = list.filter((file) => !file.record);
      if (!unread.length) return;
      // Or another tab has replaced the record since the index was read.
      const latest = await this.transact("readonly", readIndex).catch(() => files);
      const keys = new Set(Array.from(latest.values(), keyOf));
      if (unread.some((file) => !keys.has(file.key))) await this.adopt(latest);
    }

    async refresh() {
      await this.adopt(await this.transact("readonly", readIndex));
    }

    // Waits for earlier stores, so that this one sees their saves and its own come after them.
    mount() {
      const number = this.mountNumber = ++mounts;
      // Not at once: a game that assigns a new store to the old one destroys that second.
      const held = this.heldMount = Promise.resolve().then(async () => {
        const earlier = Array.from(finishing).filter((store) => store.name == this.name && store.number < number);
        await Promise.all(earlier.map((store) => store.done));
        if (this.heldMount == held) this.heldMount = null;
        if (this.isClosed) return;
        this.start(async () => {
          if (!this.channel) {
            this.channel = new BroadcastChannel(this.name);
            this.channel.onmessage = () => this.isClosed || this.enqueue(() => this.refresh());
          }
          await this.refresh();
        });
      });
    }

    // A store is finishing from its first request until it is resumed and makes no other.
    whenSettled(resume) {
      let store = this.resuming;
      const mounted = store ? null : this.heldMount;
      if (!store) {
        store = {name: this.name, number: this.mountNumber};
        store.done = new Promise((resolve) => { store.finish = resolve; });
        finishing.add(store);
      }
      store.isWaiting = true;
      Promise.resolve(mounted).then(() => this.settled).then(records.fetched).then(() => {
        store.isWaiting = false;
        this.resuming = store;
        try {
          resume();
        } finally {
          this.resuming = null;
          if (!store.isWaiting) {
            finishing.delete(store);
            store.finish();
          }
        }
      });
    }

    // `edit` changes the files called `names` in a copy, which shows only once it is committed.
    change(names, edit) {
      const seen = this.files;
      this.start(async () => {
        let isStale = false;
        const latest = await this.transact("readwrite", async (store) => {
          const files = await readIndex(store);
          isStale = names.some((name) => keyOf(files.get(name)) != keyOf(seen.get(name)));
          if (isStale) return files;
          const unused = new Set(Array.from(files.values(), keyOf));
          edit(files);
          files.forEach((file) => {
            if (unused.delete(file.key)) return;
            store.put(file.record, file.key);
            // The blob that comes back from the database is on disk, and this one is in memory.
            if (file.record["blob"]) file.record = null;
          });
          unused.forEach((key) => store.delete(key));
          store.put([newKey(), Array.from(files, (entry) => [entry[0], entry[1].key])], "index");
          return files;
        });
        await this.adopt(latest);
        if (isStale) throw new Error("it was changed outside this tab; nothing was overwritten, so try again");
        this.channel.postMessage(null);
      });
    }

    move(files, from, to) {
      const file = files.get(from);
      files.delete(from);
      if (file && to) files.set(to, file);
    }

    commit(chunks, name, keepOldAs) {
      let attempts = 0;
      this.change([name, keepOldAs], (files) => {
        this.move(files, name, keepOldAs);
        files.set(name, {key: newKey(), record: records.make(chunks, ++attempts == 1)});
      });
    }

    // A change under way still finishes.
    close() {
      this.isClosed = true;
      this.enqueue(() => {
        if (this.channel) this.channel.close();
        this.disconnect();
      });
    }
  }

  const objects = new Map();
  let lastNumber = 0;
  return hitchless_js_shared.state = {
    Database,
    objects,
    keep: (object) => {
      objects.set(++lastNumber, object);
      return lastNumber;
    },
    text: (pointer) => new TextDecoder("utf-8", {"ignoreBOM": true})
        .decode(HEAPU8.slice(pointer >>> 0, HEAPU8.indexOf(0, pointer >>> 0))),
  };
})

EM_JS(int, hitchless_js_database, (const char* name), {
  const shared = hitchless_js_shared();
  return shared.keep(new shared.Database(shared.text(name)));
})

EM_JS(int, hitchless_js_list, (int database), {
  const shared = hitchless_js_shared();
  const names = Array.from(shared.objects.get(database).files.keys());
  const text = new TextEncoder().encode(names.concat("").join(String.fromCharCode(0)));
  return shared.keep(hitchless_js_records().open(text));
})

EM_JS(int, hitchless_js_open, (int database, const char* name), {
  const shared = hitchless_js_shared();
  const file = shared.objects.get(database).files.get(shared.text(name));
  const missing = 0, unreadable = -1;
  if (!file) return missing;
  return file.record ? shared.keep(hitchless_js_records().open(file.record)) : unreadable;
})

EM_JS(int, hitchless_js_draft, (), {
  return hitchless_js_shared().keep([]);
})

EM_JS(void, hitchless_js_release, (int number), {
  const shared = hitchless_js_shared();
  const object = shared.objects.get(number);
  if (object instanceof shared.Database) object.close();
  shared.objects.delete(number);
})

EM_JS(double, hitchless_js_size, (int file), {
  return hitchless_js_shared().objects.get(file).size;
})

EM_JS(bool, hitchless_js_prefetch, (int file, double offset, double size), {
  return hitchless_js_shared().objects.get(file).prefetch(offset, offset + size);
})

EM_JS(Progress, hitchless_js_read, (int file, double offset, void* destination, std::size_t size), {
  const done = 0, underWay = 1, failed = 2;
  const range = hitchless_js_shared().objects.get(file).read(offset, offset + (size >>> 0));
  if (!range.bytes) return range.hasFailed ? failed : underWay;
  const start = offset - range.start;
  HEAPU8.set(range.bytes.subarray(start, start + (size >>> 0)), destination >>> 0);
  return done;
})

EM_JS(bool, hitchless_js_append, (int draft, const void* bytes, std::size_t size), {
  try {
    hitchless_js_shared().objects.get(draft).push(HEAPU8.slice(bytes >>> 0, (bytes >>> 0) + (size >>> 0)));
    return true;
  } catch (error) {
    if (error instanceof RangeError) return false;
    throw error;
  }
})

EM_JS(void, hitchless_js_mount, (int database), {
  hitchless_js_shared().objects.get(database).mount();
})

EM_JS(void, hitchless_js_commit, (int database, int draft, const char* name, const char* keep_old_as), {
  const shared = hitchless_js_shared();
  shared.objects.get(database).commit(shared.objects.get(draft), shared.text(name), shared.text(keep_old_as));
})

EM_JS(void, hitchless_js_move, (int number, const char* from, const char* to), {
  const shared = hitchless_js_shared();
  const database = shared.objects.get(number);
  const source = shared.text(from);
  const target = shared.text(to);
  database.change([source, target], (files) => database.move(files, source, target));
})

EM_JS(void, hitchless_js_when_settled, (int database, Resume resume, void* argument), {
  hitchless_js_shared().objects.get(database).whenSettled(() => _hitchless_resume(resume, argument));
})

EM_JS(Progress, hitchless_js_progress, (int number, char* cause, std::size_t size), {
  const done = 0, underWay = 1, failed = 2, full = 3;
  const database = hitchless_js_shared().objects.get(number);
  if (database.isUnderWay()) return underWay;
  const error = database.error;
  if (!error) return done;
  const isFull = error.name == "QuotaExceededError";
  const text = isFull ? "the browser's quota for this site is used up" : error.message || error.name;
  HEAPU8.set(new TextEncoder().encode(text).subarray(0, size - 1), cause >>> 0);
  return isFull ? full : failed;
})
// clang-format on

}  // namespace hitchless::detail::browser

#endif
