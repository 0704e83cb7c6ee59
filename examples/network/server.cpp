// network_server CLIENTS: prints its port, serves that many clients one after another, and ends.
#include <hitchless/io/streams.hpp>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <vector>

#include "protocol.hpp"

namespace network {
namespace {

/// Sends a save while it is being written, so the server never holds a copy of it.
class PieceSender final : public hitchless::Sink {
 public:
  explicit PieceSender(Connection& connection) : connection_(connection) {}

  Result<void> append(std::span<const std::byte> bytes) override {
    while (!bytes.empty()) {
      const auto piece = bytes.first(std::min<std::size_t>(bytes.size(), 65536));
      if (auto sent = connection_.send("piece", piece); !sent) return sent;
      bytes = bytes.subspan(piece.size());
    }
    return {};
  }

 private:
  Connection& connection_;
};

Result<void> answer(Connection& connection, const hitchless::Reader& request,
                    std::vector<Unit>& world) {
  if (Spawn spawn; request.read("spawn", spawn)) {
    world.push_back({static_cast<std::uint32_t>(world.size() + 1), spawn});
    return connection.send("spawned", world.back().id);
  }
  if (request.contains("join")) {
    PieceSender pieces(connection);
    const auto saved =
        hitchless::save_to(pieces, [&](hitchless::Writer& out) { out.write("units", world); });
    return saved ? connection.send("joined", true) : saved.error();
  }
  return connection.send("unknown", true);
}

Result<void> serve(Socket socket, std::vector<Unit>& world) {
  Connection connection(std::move(socket));
  for (;;) {
    const auto request = connection.receive();
    if (!request && request.error().code() == hitchless::ErrorCode::not_found) return {};
    if (!request) return request.error();
    if (auto answered = answer(connection, request->root(), world); !answered) return answered;
  }
}

}  // namespace
}  // namespace network

int main(int argc, char** argv) {
  const int clients = argc == 2 ? static_cast<int>(std::strtol(argv[1], nullptr, 10)) : 0;
  if (clients <= 0) {
    std::fputs("usage: network_server CLIENTS\n", stderr);
    return 2;
  }
  std::signal(SIGPIPE, SIG_IGN);
  const auto listener = network::Socket::listen();
  if (!listener) return network::report(listener.error());
  std::printf("%d\n", listener->port());
  std::fflush(stdout);

  std::vector<network::Unit> world;
  for (int i = 0; i < clients; ++i) {
    auto socket = listener->accept();
    if (!socket) return network::report(socket.error());
    // One client's failure is no reason to turn the others away.
    const auto served = network::serve(std::move(*socket), world);
    if (!served) network::report(served.error());
  }
}
