"""Runs the hitch meter as a user would. Usage: hitch_test.py METER MODES HAS_SODIUM"""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

METER = sys.argv[1]
MODES = sys.argv[2].split(",")
HAS_SODIUM = sys.argv[3] == "1"
GOLDEN = Path(__file__).resolve().parents[2] / "tests/golden"
SAVE = GOLDEN / "format-1/plain.sav"


class HitchMeter(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def meter(self, *flags):
        command = [METER, "--fps", "1000", "--saves", "2", *flags]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def test_every_mode_reports_plots_and_cleans_up(self):
        done = self.meter("--objects", "3000", "--changed", "50", "--mode", ",".join(MODES),
                          "--json", "--svg", "plot.svg")
        self.assertEqual(done.returncode, 0, done.stderr)
        runs = json.loads(done.stdout)
        self.assertEqual([run["mode"] for run in runs], MODES)
        for run in runs:
            cost = run["frame_cost_ms"]
            self.assertTrue(0 < cost["p50"] <= cost["p99"] <= cost["max"], run)
            self.assertGreater(run["positional_ms"], 0)
            self.assertEqual(run["saves_checked"], 2)
        titles = ElementTree.parse(self.folder / "plot.svg").findall(".//{*}tspan")
        self.assertEqual([title.text for title in titles], MODES)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["plot.svg"])

    def test_a_users_save_is_the_workload(self):
        done = self.meter("--workload", SAVE, "--mode", ",".join(MODES), "--json")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual([run["saves_checked"] for run in json.loads(done.stdout)], [2] * len(MODES))

    def test_a_users_save_keeps_its_size(self):
        for name in ("plain.sav", "columns.sav"):
            save = GOLDEN / "format-2" / name
            done = self.meter("--workload", save, "--json")
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertAlmostEqual(json.loads(done.stdout)["file_bytes"] / save.stat().st_size, 1,
                                   delta=0.1, msg=name)

    @unittest.skipUnless(HAS_SODIUM, "this build has no libsodium")
    def test_an_encrypted_save_needs_its_key(self):
        save = GOLDEN / "format-2/encrypted.sav"
        self.assertIn("encrypted", self.meter("--workload", save).stderr)
        (self.folder / "key").write_text("010203".ljust(64, "0") + "\n")
        done = self.meter("--workload", save, "--key-file", "key")
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_a_profile_and_a_trace(self):
        done = self.meter("--objects", "3000", "--profile", "--trace", "trace.json")
        self.assertIn("entities  Entity[]", done.stdout)
        events = json.loads((self.folder / "trace.json").read_text())["traceEvents"]
        tracks = {event["args"]["name"] for event in events if event["name"] == "thread_name"}
        self.assertLessEqual({"game thread", "queue"}, tracks)

    def test_a_scene_is_the_workload(self):
        done = self.meter("--scene", "--objects", "3000", "--changed", "50", "--budget", "0.01",
                          "--mode", "oneshot,budgeted,sync", "--json")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual([run["saves_checked"] for run in json.loads(done.stdout)], [2] * 3)
        self.assertIn("no parallel", self.meter("--scene", "--mode", "parallel").stderr)

    def test_a_plot_or_a_trace_replaces_its_own_kind_but_no_save(self):
        (self.folder / "a.sav").write_bytes(SAVE.read_bytes())
        for flag in "--svg", "--trace":
            self.assertIn("a save", self.meter("--workload", "a.sav", flag, "a.sav").stderr)
            self.assertEqual(self.meter("--workload", "a.sav", flag, "out").returncode, 0)
        self.assertEqual((self.folder / "a.sav").read_bytes(), SAVE.read_bytes())
        done = self.meter("--svg", "missing/plot.svg")
        self.assertEqual((done.returncode, done.stdout), (1, ""))

    def test_bad_input_names_its_cause(self):
        self.assertEqual(self.meter("--mode", "quick").returncode, 2)
        done = self.meter("--workload", __file__)
        self.assertEqual(done.returncode, 1)
        self.assertIn("not a", done.stderr)


unittest.main(argv=sys.argv[:1])
