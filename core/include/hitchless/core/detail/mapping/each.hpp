// HITCHLESS_DETAIL_EACH(F, T, a, b) is F(T, a), F(T, b), for up to 256 arguments. It takes them 16
// at a time, since MSVC's traditional preprocessor allows a macro only 127. HITCHLESS_DETAIL_X
// makes that preprocessor split __VA_ARGS__ again.
#pragma once

#define HITCHLESS_DETAIL_X(x) x
#define HITCHLESS_DETAIL_EACH(F, T, ...) \
  HITCHLESS_DETAIL_X(                    \
      HITCHLESS_DETAIL_NEXT(HITCHLESS_DETAIL_PAST_16, __VA_ARGS__)(F, T, __VA_ARGS__))

// The macro for so many arguments, or `more` if there are over 16. Of what can come 17th, only a
// count is in parentheses, and so calls HITCHLESS_DETAIL_COUNTED.
#define HITCHLESS_DETAIL_NEXT(more, ...)                                                        \
  HITCHLESS_DETAIL_CHOOSE(more, HITCHLESS_DETAIL_X(HITCHLESS_DETAIL_17TH(                       \
                                    __VA_ARGS__, (16), (15), (14), (13), (12), (11), (10), (9), \
                                    (8), (7), (6), (5), (4), (3), (2), (1), ~)))
#define HITCHLESS_DETAIL_CHOOSE(more, found) \
  HITCHLESS_DETAIL_2ND(HITCHLESS_DETAIL_COUNTED found, more, ~)
#define HITCHLESS_DETAIL_COUNTED(count) ~, HITCHLESS_DETAIL_##count
#define HITCHLESS_DETAIL_2ND(...) HITCHLESS_DETAIL_X(HITCHLESS_DETAIL_2ND_NOW(__VA_ARGS__))
#define HITCHLESS_DETAIL_2ND_NOW(a, b, ...) b
#define HITCHLESS_DETAIL_17TH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, ...) q

// clang-format off
#define HITCHLESS_DETAIL_1(F, T, a) F(T, a)
#define HITCHLESS_DETAIL_2(F, T, a, b) F(T, a), F(T, b)
#define HITCHLESS_DETAIL_3(F, T, a, b, c) F(T, a), F(T, b), F(T, c)
#define HITCHLESS_DETAIL_4(F, T, a, b, c, d) F(T, a), F(T, b), F(T, c), F(T, d)
#define HITCHLESS_DETAIL_5(F, T, a, b, c, d, e) F(T, a), F(T, b), F(T, c), F(T, d), F(T, e)
#define HITCHLESS_DETAIL_6(F, T, a, b, c, d, e, f) F(T, a), F(T, b), F(T, c), F(T, d), F(T, e), F(T, f)
#define HITCHLESS_DETAIL_7(F, T, a, b, c, d, e, f, g) F(T, a), F(T, b), F(T, c), F(T, d), F(T, e), F(T, f), F(T, g)
#define HITCHLESS_DETAIL_8(F, T, a, b, c, d, e, f, g, h) F(T, a), F(T, b), F(T, c), F(T, d), F(T, e), F(T, f), F(T, g), F(T, h)
#define HITCHLESS_DETAIL_9(F, T, a, b, c, d, e, f, g, h, i) F(T, a), F(T, b), F(T, c), F(T, d), F(T, e), F(T, f), F(T, g), F(T, h), F(T, i)
#define HITCHLESS_DETAIL_10(F, T, a, b, c, d, e, f, g, h, i, j) F(T, a), F(T, b), F(T, c), F(T, d), F(T, e), F(T, f), F(T, g), F(T, h), F(T, i), F(T, j)
#define HITCHLESS_DETAIL_11(F, T, a, b, c, d, e, f, g, h, i, j, k) F(T, a), F(T, b), F(T, c), F(T, d), F(T, e), F(T, f), F(T, g), F(T, h), F(T, i), F(T, j), F(T, k)
#define HITCHLESS_DETAIL_12(F, T, a, b, c, d, e, f, g, h, i, j, k, l) F(T, a), F(T, b), F(T, c), F(T, d), F(T, e), F(T, f), F(T, g), F(T, h), F(T, i), F(T, j), F(T, k), F(T, l)
#define HITCHLESS_DETAIL_13(F, T, a, b, c, d, e, f, g, h, i, j, k, l, m) F(T, a), F(T, b), F(T, c), F(T, d), F(T, e), F(T, f), F(T, g), F(T, h), F(T, i), F(T, j), F(T, k), F(T, l), F(T, m)
#define HITCHLESS_DETAIL_14(F, T, a, b, c, d, e, f, g, h, i, j, k, l, m, n) F(T, a), F(T, b), F(T, c), F(T, d), F(T, e), F(T, f), F(T, g), F(T, h), F(T, i), F(T, j), F(T, k), F(T, l), F(T, m), F(T, n)
#define HITCHLESS_DETAIL_15(F, T, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o) F(T, a), F(T, b), F(T, c), F(T, d), F(T, e), F(T, f), F(T, g), F(T, h), F(T, i), F(T, j), F(T, k), F(T, l), F(T, m), F(T, n), F(T, o)
#define HITCHLESS_DETAIL_16(F, T, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p) F(T, a), F(T, b), F(T, c), F(T, d), F(T, e), F(T, f), F(T, g), F(T, h), F(T, i), F(T, j), F(T, k), F(T, l), F(T, m), F(T, n), F(T, o), F(T, p)

// A macro cannot call itself, so each round has one of its own.
#define HITCHLESS_DETAIL_PAST_16(F, T, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...) HITCHLESS_DETAIL_16(F, T, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p), HITCHLESS_DETAIL_X(HITCHLESS_DETAIL_NEXT(HITCHLESS_DETAIL_PAST_32, __VA_ARGS__)(F, T, __VA_ARGS__))
#define HITCHLESS_DETAIL_PAST_32(F, T, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...) HITCHLESS_DETAIL_16(F, T, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p), HITCHLESS_DETAIL_X(HITCHLESS_DETAIL_NEXT(HITCHLESS_DETAIL_PAST_48, __VA_ARGS__)(F, T, __VA_ARGS__))
#define HITCHLESS_DETAIL_PAST_48(F, T, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...) HITCHLESS_DETAIL_16(F, T, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p), HITCHLESS_DETAIL_X(HITCHLESS_DETAIL_NEXT(HITCHLESS_DETAIL_PAST_64, __VA_ARGS__)(F, T, __VA_ARGS__))
#define HITCHLESS_DETAIL_PAST_64(F, T, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...) HITCHLESS_DETAIL_16(F, T, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p), HITCHLESS_DETAIL_X(HITCHLESS_DETAIL_NEXT(HITCHLESS_DETAIL_PAST_80, __VA_ARGS__)(F, T, __VA_ARGS__))
#define HITCHLESS_DETAIL_PAST_80(F, T, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...) HITCHLESS_DETAIL_16(F, T, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p), HITCHLESS_DETAIL_X(HITCHLESS_DETAIL_NEXT(HITCHLESS_DETAIL_PAST_96, __VA_ARGS__)(F, T, __VA_ARGS__))
#define HITCHLESS_DETAIL_PAST_96(F, T, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...) HITCHLESS_DETAIL_16(F, T, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p), HITCHLESS_DETAIL_X(HITCHLESS_DETAIL_NEXT(HITCHLESS_DETAIL_PAST_112, __VA_ARGS__)(F, T, __VA_ARGS__))
#define HITCHLESS_DETAIL_PAST_112(F, T, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...) HITCHLESS_DETAIL_16(F, T, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p), HITCHLESS_DETAIL_X(HITCHLESS_DETAIL_NEXT(HITCHLESS_DETAIL_PAST_128, __VA_ARGS__)(F, T, __VA_ARGS__))
#define HITCHLESS_DETAIL_PAST_128(F, T, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...) HITCHLESS_DETAIL_16(F, T, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p), HITCHLESS_DETAIL_X(HITCHLESS_DETAIL_NEXT(HITCHLESS_DETAIL_PAST_144, __VA_ARGS__)(F, T, __VA_ARGS__))
#define HITCHLESS_DETAIL_PAST_144(F, T, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...) HITCHLESS_DETAIL_16(F, T, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p), HITCHLESS_DETAIL_X(HITCHLESS_DETAIL_NEXT(HITCHLESS_DETAIL_PAST_160, __VA_ARGS__)(F, T, __VA_ARGS__))
#define HITCHLESS_DETAIL_PAST_160(F, T, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...) HITCHLESS_DETAIL_16(F, T, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p), HITCHLESS_DETAIL_X(HITCHLESS_DETAIL_NEXT(HITCHLESS_DETAIL_PAST_176, __VA_ARGS__)(F, T, __VA_ARGS__))
#define HITCHLESS_DETAIL_PAST_176(F, T, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...) HITCHLESS_DETAIL_16(F, T, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p), HITCHLESS_DETAIL_X(HITCHLESS_DETAIL_NEXT(HITCHLESS_DETAIL_PAST_192, __VA_ARGS__)(F, T, __VA_ARGS__))
#define HITCHLESS_DETAIL_PAST_192(F, T, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...) HITCHLESS_DETAIL_16(F, T, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p), HITCHLESS_DETAIL_X(HITCHLESS_DETAIL_NEXT(HITCHLESS_DETAIL_PAST_208, __VA_ARGS__)(F, T, __VA_ARGS__))
#define HITCHLESS_DETAIL_PAST_208(F, T, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...) HITCHLESS_DETAIL_16(F, T, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p), HITCHLESS_DETAIL_X(HITCHLESS_DETAIL_NEXT(HITCHLESS_DETAIL_PAST_224, __VA_ARGS__)(F, T, __VA_ARGS__))
#define HITCHLESS_DETAIL_PAST_224(F, T, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...) HITCHLESS_DETAIL_16(F, T, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p), HITCHLESS_DETAIL_X(HITCHLESS_DETAIL_NEXT(HITCHLESS_DETAIL_PAST_240, __VA_ARGS__)(F, T, __VA_ARGS__))
#define HITCHLESS_DETAIL_PAST_240(F, T, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...) HITCHLESS_DETAIL_16(F, T, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p), HITCHLESS_DETAIL_X(HITCHLESS_DETAIL_NEXT(HITCHLESS_DETAIL_PAST_256, __VA_ARGS__)(F, T, __VA_ARGS__))
#define HITCHLESS_DETAIL_PAST_256(F, T, ...) F(T, past_the_256th_so_use_the_long_form)
// clang-format on
