// error: Include <hitchless/entt.hpp> wherever an entt::entity is saved
#include <hitchless/writer.hpp>

namespace entt {
enum class entity : std::uint32_t {};
}  // namespace entt

void save(hitchless::Writer& out, entt::entity target) { out.write("target", target); }
