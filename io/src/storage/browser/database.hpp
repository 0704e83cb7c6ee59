// The JavaScript half of the IndexedDB storage. Its objects are known by number.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hitchless::detail::browser {

enum class Progress : std::int8_t { done, under_way, failed, full };

using Resume = void (*)(void*);

inline constexpr int missing_file = 0;
inline constexpr int unreadable_file = -1;

extern "C" {

/// True under node, which has files and no IndexedDB.
bool hitchless_js_is_node();

/// Each gives an object, to be released. `open` may give `missing_file` or `unreadable_file`
/// instead, and `list` gives a file of names that each end with NUL.
int hitchless_js_database(const char* name);
int hitchless_js_list(int database);
int hitchless_js_open(int database, const char* name);
int hitchless_js_draft();
void hitchless_js_release(int number);

double hitchless_js_size(int file);
bool hitchless_js_prefetch(int file, double offset, double size);
/// `under_way` if the bytes have not arrived and the page may not wait for them.
Progress hitchless_js_read(int file, double offset, void* destination, std::size_t size);
/// False if memory ran out.
bool hitchless_js_append(int draft, const void* bytes, std::size_t size);

/// Each starts a change. An empty `keep_old_as` or `to` drops the file.
void hitchless_js_mount(int database);
void hitchless_js_commit(int database, int draft, const char* name, const char* keep_old_as);
void hitchless_js_move(int number, const char* from, const char* to);

void hitchless_js_when_settled(int database, Resume resume, void* argument);

/// Of the last change. On failure, writes the cause into `cause`, which must hold zeros.
Progress hitchless_js_progress(int number, char* cause, std::size_t size);
}

}  // namespace hitchless::detail::browser
