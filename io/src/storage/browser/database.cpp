// The database has one object store, "files". Its record "index" is [stamp, [[name, key], ...]],
// and each key names a record with a file's bytes, so keeping a backup copies nothing. Every change
// is one transaction that replaces the index, provided its stamp is still the one this tab last
// saw.
#ifdef __EMSCRIPTEN__

#include "storage/browser/database.hpp"

#include <emscripten.h>

namespace hitchless::detail::browser {

// No for...of or destructuring here: the minifier of Emscripten 3.1.6 breaks them.
// clang-format off
EM_JS(bool, hitchless_js_is_node, (), {
  return typeof indexedDB == "undefined" && typeof process == "object";
})

// For the functions below only: the table of objects, and the class of a database.
EM_JS(void, hitchless_js_shared, (), {
  if (hitchless_js_shared.state) return hitchless_js_shared.state;

  const answer = (request) => new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
  const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
  const readIndex = async (store) => await answer(store.get("index")) || ["", []];

  class Database {
    constructor(name) {
      this.name = "hitchless:" + name;
      this.view = {stamp: "", files: new Map()};  // Each file is {key, bytes}.
      this.newerView = null;
      this.connection = null;
      this.channel = null;
      this.queue = Promise.resolve();
      this.busy = false;
      this.error = null;
    }

    enqueue(task) {
      const outcome = this.queue.then(task);
      this.queue = outcome.catch(() => {});  // Whoever needs the error has `outcome`.
      return outcome;
    }

    start(task) {
      this.busy = true;
      this.error = null;
      this.enqueue(task)
          .catch((error) => { this.error = error || new Error("the transaction was aborted"); })
          .then(() => { this.busy = false; });
    }

    disconnect() {
      if (this.connection) this.connection.close();
      this.connection = null;
    }

    // Resolves with what `work` gives, once the transaction is complete.
    async transact(mode, work) {
      if (!this.connection) {
        const opening = indexedDB.open(this.name, 1);
        opening.onupgradeneeded = () => opening.result.createObjectStore("files");
        this.connection = await answer(opening);
        this.connection.onversionchange = this.connection.onclose = () => this.disconnect();
      }
      const transaction = this.connection.transaction("files", mode, {"durability": "strict"});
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

    // Reads only the files that the current view lacks.
    readView() {
      return this.transact("readonly", async (store) => {
        const index = await readIndex(store);
        const known = new Map(Array.from(this.view.files.values(), (file) => [file.key, file.bytes]));
        const files = await Promise.all(index[1].map(async (entry) => {
          const key = entry[1];
          const bytes = known.get(key) || await answer(store.get(key)) || new Uint8Array(0);
          return [entry[0], {key, bytes}];
        }));
        return {stamp: index[0], files: new Map(files)};
      });
    }

    mount() {
      this.start(async () => {
        this.view = await this.readView();
        if (this.channel) return;
        this.channel = new BroadcastChannel(this.name);
        this.channel.onmessage = () => this.enqueue(async () => { this.newerView = await this.readView(); });
      });
    }

    // Another tab's changes show from the next listing on, so that nothing moves under an operation.
    names() {
      this.view = this.newerView || this.view;
      this.newerView = null;
      return Array.from(this.view.files.keys());
    }

    // `edit` changes a copy of the files, which becomes the view only once it is committed.
    change(edit) {
      this.start(async () => {
        const before = this.view;
        const after = {stamp: newKey(), files: new Map(before.files)};
        edit(after.files);
        const written = await this.transact("readwrite", async (store) => {
          if ((await readIndex(store))[0] != before.stamp) return false;
          const unused = new Set(Array.from(before.files.values(), (file) => file.key));
          after.files.forEach((file) => {
            if (!unused.delete(file.key)) store.put(file.bytes, file.key);
          });
          unused.forEach((key) => store.delete(key));
          store.put([after.stamp, Array.from(after.files, (entry) => [entry[0], entry[1].key])], "index");
          return true;
        });
        this.view = written ? after : await this.readView();
        this.newerView = null;
        if (!written) throw new Error("the saves were changed outside this tab; nothing was overwritten, so try again");
        this.channel.postMessage(null);
      });
    }

    move(files, from, to) {
      const file = files.get(from);
      files.delete(from);
      if (file && to) files.set(to, file);
    }

    commit(chunks, name, keepOldAs) {
      this.change((files) => {
        const bytes = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
        let offset = 0;
        chunks.forEach((chunk) => {
          bytes.set(chunk, offset);
          offset += chunk.length;
        });
        this.move(files, name, keepOldAs);
        files.set(name, {key: newKey(), bytes});
      });
    }

    // A change under way still finishes.
    close() {
      if (this.channel) this.channel.onmessage = null;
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
  const names = shared.objects.get(database).names();
  return shared.keep(new TextEncoder().encode(names.concat("").join(String.fromCharCode(0))));
})

EM_JS(int, hitchless_js_open, (int database, const char* name), {
  const shared = hitchless_js_shared();
  const file = shared.objects.get(database).view.files.get(shared.text(name));
  return file ? shared.keep(file.bytes) : 0;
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
  return hitchless_js_shared().objects.get(file).length;
})

EM_JS(void, hitchless_js_read, (int file, double offset, void* destination, std::size_t size), {
  const bytes = hitchless_js_shared().objects.get(file);
  HEAPU8.set(bytes.subarray(offset, offset + (size >>> 0)), destination >>> 0);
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
  database.change((files) => database.move(files, source, target));
})

EM_JS(Progress, hitchless_js_progress, (int number, char* cause, std::size_t size), {
  const done = 0, underWay = 1, failed = 2, full = 3;
  const database = hitchless_js_shared().objects.get(number);
  if (database.busy) return underWay;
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
