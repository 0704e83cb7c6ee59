// network_client PORT [NAME...]: joins the server's world, then spawns a unit for each name.
#include <hitchless/io/streams.hpp>

#include <csignal>
#include <cstdlib>
#include <vector>

#include "protocol.hpp"

namespace network {
namespace {

Result<hitchless::Save> join(Connection& connection) {
  if (const auto sent = connection.send("join", true); !sent) return sent.error();
  std::vector<std::byte> checkpoint;
  while (checkpoint.size() < hitchless::Limits().max_file_size) {
    const auto reply = connection.receive();
    if (!reply) return reply.error();
    std::span<const std::byte> piece;
    if (!reply->root().read("piece", piece)) break;
    checkpoint.insert(checkpoint.end(), piece.begin(), piece.end());
  }
  return hitchless::load_from(checkpoint);
}

Result<void> play(Socket socket, std::span<char*> names) {
  Connection connection(std::move(socket));
  const auto checkpoint = join(connection);
  if (!checkpoint) return checkpoint.error();
  const auto world = checkpoint->root().get("units", std::vector<Unit>());
  std::printf("joined a world of %zu units\n", world.size());
  for (const Unit& unit : world) std::printf("  %u: %s\n", unit.id, unit.origin.name.c_str());

  for (const char* name : names) {
    if (auto sent = connection.send("spawn", Spawn{name, 1.5F, -2}); !sent) return sent;
    const auto reply = connection.receive();
    if (!reply) return reply.error();
    std::printf("spawned %s as %u\n", name, reply->root().get("spawned", 0U));
  }
  return {};
}

}  // namespace
}  // namespace network

int main(int argc, char** argv) {
  const int port = argc >= 2 ? static_cast<int>(std::strtol(argv[1], nullptr, 10)) : 0;
  if (port <= 0 || port > 65535) {
    std::fputs("usage: network_client PORT [NAME...]\n", stderr);
    return 2;
  }
  std::signal(SIGPIPE, SIG_IGN);
  auto socket = network::Socket::connect(static_cast<std::uint16_t>(port));
  if (!socket) return network::report(socket.error());
  const auto played = network::play(std::move(*socket), {argv + 2, argv + argc});
  return played ? 0 : network::report(played.error());
}
