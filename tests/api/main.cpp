#include <cstdio>
#include <cstdlib>

#include "api/api.hpp"

void api::check(bool holds, const char* file, int line, const char* text) {
  if (holds) return;
  std::fprintf(stderr, "%s:%d: failed: %s\n", file, line, text);
  std::exit(1);
}

int main() {
  api::use_values();
  api::use_streams();
  api::use_store();
  api::use_worlds();
  api::use_seams();
  api::use_scenes();
  api::use_graphs();
  api::use_tools();
#ifdef API_WITH_JSON
  api::use_json();
#endif
#ifdef API_WITH_GLM
  api::use_glm();
#endif
#ifdef API_WITH_ENTT
  api::use_entt();
#endif
}
