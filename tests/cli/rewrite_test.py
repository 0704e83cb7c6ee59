"""pack, convert and salvage."""
import json
import os
import unittest
from pathlib import Path

from command import FULL, CommandCase


class RewriteTest(CommandCase):
    def test_a_time_beyond_the_calendar_survives(self):
        metadata = FULL["metadata"] | {"time": str(-2**62), "play_time_ms": -1}
        self.pack({"$hitchless": 1, "metadata": metadata}, "odd.sav")
        self.assertEqual(self.dump("odd.sav")["metadata"], metadata)

    def test_a_time_may_have_an_offset_but_must_exist(self):
        for time in "2030-05-17 09:30:00Z", "2030-05-17T15:00:00.0+05:30", "2030-05-17T06:00:00-0330":
            self.pack({"$hitchless": 1, "metadata": {"time": time}}, "a.sav")
            self.assertEqual(self.dump("a.sav")["metadata"]["time"], "2030-05-17T09:30:00.000000Z")
        for time in "2030-05-17T09:30:00", "2030-02-30T09:30:00Z", "2030-05-17T24:30:00Z":
            text = json.dumps({"$hitchless": 1, "metadata": {"time": time}}).encode()
            self.assertIn("expected a time", self.errors("pack", "-", "a.sav", stdin=text, status=1))

    def test_a_tool_that_reorders_keys_does_not_shuffle_a_tuple(self):
        pair = {"role": "tuple", "fields": {"#1": "i32", "#0": "i32"}}
        self.pack({"$hitchless": 1, "root": {"values": {"a:P": [5, 6]}, "types": {"P": pair}}}, "a.sav")
        self.assertEqual(self.dump("a.sav", "--path", "a/#0"), 5)

    def test_a_games_save_goes_through_pipes_unchanged(self):
        self.write_world(100)
        text = self.run_command("dump", "world.sav").stdout
        packed = self.run_command("pack", "-", "-", stdin=text).stdout
        self.assertEqual(self.run_command("dump", "-", stdin=packed).stdout, text)
        self.assertEqual(self.output("diff", "world.sav", "-", stdin=packed), "")

    def test_json_as_people_save_it_packs_like_clean_json(self):
        text = '{\n  "name": "Zoë 🎮",\n  "hp": [1.5]\n}\n'.replace("\n", "\r\n")
        for encoding in "utf-8", "utf-16-le", "utf-16-be", "utf-32-le":
            for mark in "", "\ufeff":
                self.run_command("pack", "-", "a.sav", stdin=(mark + text).encode(encoding))
                self.assertEqual(self.dump("a.sav")["root"]["values"],
                                 {"name": "Zoë 🎮", "hp:f64[]": [1.5]}, encoding)

    def test_salvage_keeps_what_is_intact_and_says_what_is_not(self):
        self.damage("bad.sav", b"unmistakable")
        self.assertIn("section #2", self.errors("salvage", "bad.sav", "new.sav", status=1))
        self.assertEqual(self.dump("new.sav"), FULL | {"sections": {"#1": FULL["sections"]["#1"]}})

    @unittest.skipUnless(os.environ["HAS_ZSTD"] == "1", "this build has no zstd")
    def test_convert_changes_only_the_compression(self):
        self.write_world(1000)
        self.run_command("convert", "world.sav", "raw.sav", "--compression", "none")
        self.run_command("convert", "world.sav", "small.sav", "--level", "19")
        size = os.path.getsize
        self.assertLess(size("small.sav"), size("world.sav"))
        self.assertGreater(size("raw.sav"), 2 * size("world.sav"))
        for name in "raw.sav", "small.sav":
            self.run_command("diff", "world.sav", name)

    def test_packed_and_converted_files_are_as_small_as_the_games_own(self):
        self.write_world(2500)
        for name in "world.sav", self.write_sample("scene"), self.write_sample("village"):
            self.run_command("convert", name, "raw.sav", "--compression", "none")
            self.run_command("convert", "raw.sav", "converted.sav")
            self.run_command("pack", "-", "packed.sav", stdin=self.run_command("dump", name).stdout)
            for made in "converted.sav", "packed.sav":
                self.assertLess(os.path.getsize(made), 1.02 * os.path.getsize(name), (name, made))
                self.run_command("diff", name, made)

    def test_part_of_a_dump_is_not_taken_for_a_whole_save(self):
        before = Path("full.sav").read_bytes()
        for selection, out in [("--section=#2", "full.sav"), ("--path=player/bag", "full.sav"),
                               ("--section=#1", "new.sav"), ("--path=player", "new.sav")]:
            part = self.run_command("dump", "full.sav", selection).stdout
            self.assertIn("without --section and --path",
                          self.errors("pack", "-", out, stdin=part, status=2))
        self.assertEqual(os.listdir(), ["full.sav"])
        self.assertEqual(Path("full.sav").read_bytes(), before)
        self.pack({"a:u8": 1}, "full.sav", "--plain")
        self.assertEqual(self.dump("full.sav")["root"]["values"], {"a%3au8": 1})


if __name__ == "__main__":
    unittest.main()
