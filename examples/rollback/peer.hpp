// One player's machine. It never waits for the other's input: it guesses, and when a guess turns
// out wrong it goes back and plays those frames again.
#pragma once

#include "game.hpp"
#include "program.hpp"

namespace duel {

class Peer {
 public:
  /// The other's inputs are at most `delay` frames late.
  Peer(std::size_t player, std::size_t delay, bool has_bug) : player_(player), ring_(delay + 2) {
    game_.has_bug = has_bug;
    capture();
  }

  /// Plays the next frame, guessing that the other goes on as they were last heard.
  void play(Input own) {
    std::array<Input, 2>& inputs = inputs_.emplace_back();
    inputs[player_] = own;
    inputs[other()] = last_heard_;
    game_.step(inputs);
    capture();
  }

  /// Takes the other's input for the first frame that was only guessed.
  void hear(Input input) {
    const std::size_t frame = confirmed_++;
    last_heard_ = input;
    if (inputs_[frame][other()] == input) return;

    ++rollbacks_;
    example::checked(after(frame).root().try_read("game", game_));
    ring_.drop_latest(inputs_.size() - frame);
    for (std::size_t again = frame; again < inputs_.size(); ++again) {
      inputs_[again][other()] = input;
      game_.step(inputs_[again]);
      capture();
    }
  }

  /// The latest state that rests on no guess.
  [[nodiscard]] const hitchless::Save& confirmed_state() const { return after(confirmed_); }
  [[nodiscard]] std::size_t rollbacks() const { return rollbacks_; }

 private:
  [[nodiscard]] std::size_t other() const { return 1 - player_; }

  void capture() {
    example::checked(ring_.capture([&](hitchless::Writer& out) { out.write("game", game_); }));
  }

  /// The state after that many frames.
  [[nodiscard]] const hitchless::Save& after(std::size_t frames) const {
    const hitchless::Save* checkpoint = ring_.find(inputs_.size() - frames);
    if (checkpoint == nullptr) example::stop("an input came too late to go back for");
    return *checkpoint;
  }

  std::size_t player_;
  Game game_;
  hitchless::CheckpointRing ring_;
  /// Of every frame so far. The first `confirmed_` hold no guess.
  std::vector<std::array<Input, 2>> inputs_;
  std::size_t confirmed_ = 0;
  Input last_heard_;
  std::size_t rollbacks_ = 0;
};

}  // namespace duel
