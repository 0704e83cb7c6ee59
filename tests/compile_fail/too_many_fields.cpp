// error: past_the_256th_so_use_the_long_form
#include <hitchless/core/fields.hpp>

#define FOUR(n) n##0, n##1, n##2, n##3
#define SIXTEEN(n) FOUR(n##0), FOUR(n##1), FOUR(n##2), FOUR(n##3)
#define MANY(n) SIXTEEN(n##0), SIXTEEN(n##1), SIXTEEN(n##2), SIXTEEN(n##3)

struct Huge {
  int MANY(a), MANY(b), MANY(c), MANY(d), last;
};
HITCHLESS_FIELDS(Huge, MANY(a), MANY(b), MANY(c), MANY(d), last)
