"""info, list, verify and dump."""
import os
import re
import subprocess
import unittest
from pathlib import Path

from command import COMMAND, FULL, CommandCase


class InspectTest(CommandCase):
    def test_every_part_of_a_dump_survives(self):
        self.assertEqual(self.dump("full.sav"), FULL)

    def test_names_come_from_a_word_list_or_a_source_folder(self):
        self.write_world(1)
        self.assertIn("@e3c0e64adf21fb84:f32", self.dump("world.sav")["root"]["values"])
        Path("words").write_bytes(b"\xef\xbb\xbfplayer.health\r\nentities\r\ncave")
        Path("src/game").mkdir(parents=True)
        Path("src/game/save.cpp").write_text('out.write("player.health", entities); f("cave");')
        for names in "words", "src":
            named = self.dump("--names", names, "world.sav")
            self.assertEqual(list(named["root"]["values"]), ["player.health:f32", "entities:Entity[]"])
            self.assertEqual(list(named["sections"]), ["cave"])

    def test_one_path(self):
        self.assertEqual(self.dump("full.sav", "--path", "player/bag/0/id"), 1)
        self.assertEqual(self.dump("full.sav", "--path", "a%2fb"), "00ff")
        self.assertEqual(self.dump("full.sav", "--section", "#1"), FULL["sections"]["#1"]["values"])
        self.assertIn("player/bag/1: there is no element 1 among 1",
                      self.errors("dump", "full.sav", "--path", "player/bag/1", status=2))
        self.assertIn('no key "mp"', self.errors("dump", "full.sav", "-p", "player/mp", status=2))

    def test_info_shows_metadata_and_extracts_the_thumbnail(self):
        shown = self.output("info", "full.sav", "--thumbnail", "shot.png")
        for row in (r"play time +1:02:03\.004", r"game version +\\xff\\u0000", '"chapter": 2',
                    "playthrough +Zoë", "data version +3"):
            self.assertRegex(shown, row)
        self.assertEqual(Path("shot.png").read_bytes(), b"\x89PNG")

    def test_list_puts_the_newest_first_and_flags_bad_saves(self):
        self.pack({}, "early.sav")
        Path("notes.txt").write_text("not a save " * 50)
        names = [line.split()[0] for line in self.output("list", ".").splitlines()]
        self.assertEqual(names, ["FILE", "full.sav", "early.sav"])
        Path("cut.sav").write_bytes(Path("full.sav").read_bytes()[:-9])
        self.assertIn("cut.sav", self.errors("list", ".", status=1))

    def test_verify_says_what_is_damaged_and_where(self):
        self.damage("bad.sav", b"unmistakable")
        shown = self.output("verify", "bad.sav", "full.sav", status=1)
        self.assertIn("full.sav: ok\n", shown)
        self.assertIn("section #2", shown)
        first, last = map(int, re.search(r"bytes (\d+) to (\d+)", shown).groups())
        self.assertIn(b"UNMISTAKABLE", Path("bad.sav").read_bytes()[first:last + 1])

    @unittest.skipIf(os.environ["SANITIZERS"], "a sanitizer holds on to freed memory")
    @unittest.skipUnless(os.path.exists("/proc/self/status"), "it reads Linux's /proc")
    def test_dump_streams_its_output(self):
        self.write_world(100000)
        decoded = int(re.search(r"(\d+) +whole save", self.output("stats", "world.sav"))[1])
        with subprocess.Popen([COMMAND, "dump", "world.sav"], stdout=subprocess.PIPE) as dump:
            self.assertEqual(len(dump.stdout.read(4 * decoded)), 4 * decoded)
            status = Path(f"/proc/{dump.pid}/status").read_text()
            self.assertTrue(dump.stdout.read().endswith(b"}\n"))
        peak = int(re.search(r"VmHWM:\s+(\d+) kB", status)[1]) * 1024
        self.assertLess(peak, 2 * decoded + (8 << 20))


if __name__ == "__main__":
    unittest.main()
