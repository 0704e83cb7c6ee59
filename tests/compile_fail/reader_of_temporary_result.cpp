// error: operator->() const&&
#include <hitchless/io/save_store.hpp>

hitchless::Reader load(hitchless::SaveStore& store) { return store.load("slot")->root(); }
