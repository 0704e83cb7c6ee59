#include <hitchless/glm.hpp>

#include "api/api.hpp"

void api::use_glm() {
  const std::tuple saved(glm::vec3(1, 2, 3), glm::quat(1, 0, 0, 0), glm::mat4(2));
  const Result<Save> save = snapshot([&](Writer& out) { out.write("pose", saved); });
  CHECK(save->root().get("pose", std::tuple(glm::vec3(0), glm::quat(0, 0, 0, 0), glm::mat4(0))) ==
        saved);
}
