#include "store/requests/request.hpp"

#include <hitchless/io/detail/zone.hpp>

namespace hitchless::detail::store {

Result<Turn> Request::step() {
  const Zone zone(environment().hooks(), action_);
  const Result<bool> done = advance();
  HITCHLESS_TRY(done);
  return *done ? Turn::done : Turn::keep;
}

Turn Request::recover(const Error& error) noexcept {
  const std::string_view zone = action_;
  const std::string_view action = zone.substr(zone.find(' ') + 1);
  outcome_ = subject_ ? error.within({action, " '", *subject_, "'"}) : error.within({action});
  environment().log(error.code() == ErrorCode::not_found ? LogLevel::info : LogLevel::error,
                    {outcome_.error().message()});
  return Turn::done;
}

Result<void> Request::retire() noexcept {
  reclaim_if_due(*engine_);
  return release();
}

Result<void> Request::release() noexcept {
  const auto self = Shared<Request>::adopt(this);
  return outcome_;
}

Result<void> Request::abandon() noexcept {
  recover(closed_too_soon());
  return release();
}

}  // namespace hitchless::detail::store
