"""scripts/check_layout.py, run on small trees that each break one rule."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "scripts" / "check_layout.py"

BASE = "core/include/hitchless/core/detail/base/wire.hpp"
CURSOR = "fast/include/hitchless/fast/detail/cursor.hpp"
READER = "core/include/hitchless/core/reader.hpp"
VALUE = "core/include/hitchless/core/value.hpp"
WRITER = "core/include/hitchless/writer.hpp"
STORE = "io/include/hitchless/io/store.hpp"

# Each file, with what it includes. Every rule has a near miss here.
TIDY = {
    BASE: ["<vector>", "<hitchless/config.hpp>"],
    "cmake/config.hpp.in": [],
    "cmake/backend.hpp.in": ["<hitchless/fast/detail/cursor.hpp>"],
    CURSOR: ["<hitchless/core/detail/base/wire.hpp>"],
    "fast/src/thread.cpp": ["<hitchless/fast/detail/cursor.hpp>"],
    "fast/src/backend/queue.hpp": [],
    "fast/src/backend/priority.hpp": [],
    "safe/include/hitchless/safe/streams.hpp": [],
    VALUE: [],
    READER: ["<hitchless/core/value.hpp>", "<hitchless/writer.hpp>"],
    WRITER: ["<hitchless/backend.hpp>", "<hitchless/core/value.hpp>"],
    "core/src/read/parser.hpp": [],
    "core/src/read/parser.cpp": ['"read/parser.hpp"'],
    STORE: ["<hitchless/core/reader.hpp>", "<hitchless/safe/streams.hpp>"],
    "io/src/store.cpp": ["<hitchless/io/store.hpp>", '"backend/queue.hpp"'],
    "scene/include/hitchless/scene/world.hpp": ["<hitchless/hitchless.hpp>"],
    "json/include/hitchless/json.hpp": ["<hitchless/scene/world.hpp>"],
    "cli/src/main.cpp": ["<hitchless/json.hpp>"],
    "include/hitchless/hitchless.hpp": ["<hitchless/io/store.hpp>"],
    "workload/world.hpp": [],
    "bench/harness.hpp": ['"world.hpp"'],
    "bench/main.cpp": ['"harness.hpp"'],
    "examples/demo/main.cpp": ['"world.hpp"'],
    "tests/core/parser_test.cpp": ['"read/parser.hpp"', "<hitchless/fast/detail/cursor.hpp>"],
}


def check(tree):
    with tempfile.TemporaryDirectory() as folder:
        for name, includes in tree.items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("".join(f"#include {each}\n" for each in includes))
        result = subprocess.run([sys.executable, SCRIPT, folder], capture_output=True, text=True)
    return result.returncode, result.stdout + result.stderr


class CheckLayout(unittest.TestCase):
    def refuses(self, source, include, reason):
        with self.subTest(source=source, include=include):
            status, output = check({**TIDY, source: [include]})
            self.assertEqual(status, 1)
            self.assertIn(f"{source}:1: {include[1:-1]}: {reason}", output)

    def test_a_tidy_tree_passes(self):
        self.assertEqual(check(TIDY), (0, ""))

    def test_a_layer_does_not_include_a_higher_one(self):
        self.refuses(BASE, "<hitchless/backend.hpp>", "base is below backend")
        self.refuses(CURSOR, "<hitchless/core/value.hpp>", "backend is below core")
        self.refuses("fast/src/thread.cpp", "<hitchless/io/store.hpp>", "backend is below io")
        self.refuses(READER, "<hitchless/hitchless.hpp>", "core is below io")
        self.refuses(STORE, "<hitchless/scene/world.hpp>", "io is below scene")
        self.refuses("scene/src/world.cpp", "<hitchless/json.hpp>", "scene is below json")
        self.refuses("io/src/store.cpp", '"world.hpp"', "the library does not include workload/")

    def test_sources_are_private_however_they_are_spelled(self):
        for spelling in ("read/parser.hpp", "core/src/read/parser.hpp", "../../core/src/read/parser.hpp"):
            self.refuses("io/src/store.cpp", f'"{spelling}"', "core/src is private")
        self.refuses(VALUE, "<read/parser.hpp>", "core/src is private")
        self.refuses("examples/demo/main.cpp", '"read/parser.hpp"', "core/src is private")

    def test_io_alone_includes_the_backends_queue_and_nothing_else_of_its_sources(self):
        self.refuses("io/src/store.cpp", '"backend/priority.hpp"', "fast/src is private")
        self.refuses("io/src/store.cpp", '"fast/src/backend/queue.hpp"', "io does not name a backend")
        self.refuses("scene/src/world.cpp", '"backend/queue.hpp"', "fast/src is private")

    def test_only_the_generated_header_names_a_backend(self):
        self.refuses(WRITER, "<hitchless/fast/detail/cursor.hpp>", "only <hitchless/backend.hpp>")
        self.refuses(CURSOR, "<hitchless/safe/streams.hpp>", "one backend does not include the other")

    def test_the_writer_does_not_include_the_reader(self):
        self.refuses(WRITER, "<hitchless/core/reader.hpp>", "the writer includes the reader")
        status, output = check({**TIDY, VALUE: ["<hitchless/core/reader.hpp>"]})
        self.assertEqual(status, 1)
        self.assertIn(f"{WRITER}:2: hitchless/core/value.hpp: the writer includes the reader", output)

    def test_tests_and_examples_do_not_include_the_benchmarks(self):
        self.refuses("tests/core/parser_test.cpp", '"bench/harness.hpp"', "only the benchmarks")
        self.refuses("examples/demo/main.cpp", '"harness.hpp"', "only the benchmarks")

    def test_the_standard_library_is_used_through_its_public_headers(self):
        self.refuses(VALUE, "<bits/stl_algo.h>", "<bits/...> is private")

    def test_the_command_uses_only_public_api(self):
        self.refuses("cli/src/main.cpp", "<hitchless/core/detail/base/wire.hpp>", "the command uses only")
        for code in "detail::Place place;", "using namespace hitchless::detail;", "place_of(value).at;":
            status, output = check({**TIDY, "cli/src/main.cpp": [f"<vector>\n{code}"]})
            self.assertEqual(status, 1)
            self.assertRegex(output, "cli/src/main.cpp:2: .*: the command uses only")

    def test_a_private_folder_is_not_crowded(self):
        for folder in ("io/src/store", "io/include/hitchless/io/detail"):
            crowd = {f"{folder}/part_{number}.hpp": [] for number in range(23)}
            self.assertEqual(check({**TIDY, **crowd}), (1, f"{folder}: 23 files are more than 22\n"))
            crowd.popitem()
            self.assertEqual(check({**TIDY, **crowd}), (0, ""))


if __name__ == "__main__":
    unittest.main()
