// Macros that a game may have defined before it includes Hitchless, which take ordinary names.
#pragma once

#include <X11/Xlib.h>
#include <X11/Xutil.h>

// NOLINTBEGIN(readability-identifier-naming)

// Unreal's.
#define check(expr) unreal_macro
#define checkf(expr, ...) unreal_macro
#define verify(expr) unreal_macro
#define verifyf(expr, ...) unreal_macro
#define ensure(expr) unreal_macro
#define unimplemented() unreal_macro
#define TEXT(text) unreal_macro
#define LIKELY(expr) unreal_macro
#define UNLIKELY(expr) unreal_macro
#define PI 3.14F
#define IN
#define OUT

// Qt's, each as something that cannot pass for a name.
#define signals public
#define slots public
#define emit public
#define forever for (;;)
#define foreach(variable, container) for (variable : container)

// NOLINTEND(readability-identifier-naming)
