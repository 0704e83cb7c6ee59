// error: Add Type hitchless_construct(
#include <hitchless/core/reader.hpp>

#include <map>
#include <vector>

struct Coin {
  explicit Coin(int worth);
  int worth;
};
HITCHLESS_FIELDS(Coin, worth)

struct Purse {
  std::vector<Coin> coins;
  std::map<int, Coin> by_year;
};
HITCHLESS_FIELDS(Purse, coins, by_year)

bool load(const hitchless::Reader& in, Purse& purse) { return in.read("purse", purse); }
