// error: operator[](std::size_t index) const&& = delete
#include <hitchless/io/save_store.hpp>

const hitchless::SlotInfo& newest(hitchless::SaveStore& store) { return (*store.list())[0]; }
