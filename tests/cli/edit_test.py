"""set and remove."""
import copy
import os
import unittest
from pathlib import Path

from command import FULL, CommandCase, needs_sodium, needs_zstd


class EditTest(CommandCase):
    def test_set_changes_one_value_and_nothing_else(self):
        before = Path("full.sav").read_bytes()
        Path("full.sav").chmod(0o640)
        self.assertEqual(self.output("set", "full.sav", "player/hp", "-3"), "~ player/hp: 72.5 -> -3.0\n")
        self.assertEqual(Path("full.sav.bak").read_bytes(), before)
        self.run_command("set", "full.sav", "--section", "#1", "burn", "20")
        expected = copy.deepcopy(FULL)
        expected["root"]["values"]["player"]["hp:f32"] = -3.0
        expected["sections"]["#1"]["values"]["burn:i64(1/1000s)"] = 20
        self.assertEqual(self.dump("full.sav"), expected)
        self.assertEqual(os.path.getsize("full.sav"), len(before))
        self.assertEqual(Path("full.sav").stat().st_mode & 0o777, 0o640)
        self.assertCountEqual(os.listdir(), ["full.sav", "full.sav.bak"])

    def test_text_needs_no_quotes_and_anything_else_is_json(self):
        name = self.write_sample("village")
        for path, typed, value in [("name", "Zoë [1]", "Zoë [1]"), ("name", "12", "12"), ("name", "", ""),
                                   ("name", '"a\\nb"', "a\nb"), ("title", "Sir", "Sir"),
                                   ("title", "Dame", "Dame"), ("title", "null", None),
                                   ("memories", "[1,2]", [1, 2])]:
            self.run_command("set", name, "characters/3/" + path, typed)
            self.assertEqual(self.dump(name, "--path", "characters/3/" + path), value)

    def test_maps_go_by_key_and_lists_by_index(self):
        name = self.write_sample("village")
        self.assertEqual(self.output("set", name, "quests/wolf", "7"), "~ quests/wolf: 2 -> 7\n")
        self.assertEqual(self.output("set", name, "quests/fox", "1"), "+ quests/fox: 1\n")
        self.assertEqual(self.output("set", name, "quests/0", "4"), "+ quests/0: 4\n")
        self.assertEqual(self.output("remove", name, "quests/bear"), "- quests/bear: 1\n")
        self.assertEqual(self.dump(name, "--path", "quests/wolf"), 7)
        self.run_command("dump", name, "--path", "quests/bear", status=2)
        self.run_command("remove", name, "characters/0")
        self.assertEqual(self.dump(name, "--path", "characters/116/name"), "Mira")
        self.run_command("remove", name, "gold")
        self.assertEqual(len(self.dump(name)["root"]["values"]), 2)

    def test_a_section_goes_by_its_number_or_its_scene(self):
        self.assertIn("--section", self.errors("set", "full.sav", "burn", "20", status=2))
        self.run_command("set", "full.sav", "--section", "1", "burn", "20")
        self.assertEqual(self.dump("full.sav", "--section", "#1", "--path", "burn"), 20)
        self.pack({"$hitchless": 1, "sections": {"scene%2fcave": {"values": {"a": 1}}}}, "a.sav")
        self.assertEqual(self.dump("a.sav", "--section", "cave", "--path", "a"), 1)

    def test_what_does_not_fit_is_refused_and_nothing_is_written(self):
        before = Path("full.sav").read_bytes()
        for value in "65536", "-1", "1.5", "many", '"1"x', "[1]", "":
            self.assertIn("player/bag/0/id: the value does not fit u16",
                          self.errors("set", "full.sav", "player/bag/0/id", value, status=2))
        for arguments in [("set", "player/mp", "1"), ("set", "player/bag/1/id", "1"), ("remove", ""),
                          ("remove", "player/bag/0/id"), ("remove", "torches", "-s", "#9")]:
            self.run_command(arguments[0], "full.sav", *arguments[1:], status=2)
        self.damage("bad.sav", b"unmistakable")
        self.run_command("set", "bad.sav", "player/hp", "1", status=1)
        self.assertEqual(Path("full.sav").read_bytes(), before)
        self.assertCountEqual(os.listdir(), ["full.sav", "bad.sav"])

    @needs_zstd
    def test_the_file_stays_about_its_size_however_it_was_compressed(self):
        self.write_world(2500)
        self.pack({"log": [f"day {n % 97}: {n * n % 1013} sold" for n in range(9000)], "day": 1}, "log.sav")
        for name, path in ("world.sav", "entities/1250/level"), ("log.sav", "day"):
            for options in ("-l", "1"), ("-l", "19"), ("-c", "none"):
                self.run_command("convert", name, "a.sav", *options)
                size = os.path.getsize("a.sav")
                self.run_command("set", "a.sav", path, "77")
                self.assertAlmostEqual(os.path.getsize("a.sav") / size, 1, delta=0.06, msg=(name, options))
                self.assertEqual(len(self.output("diff", name, "a.sav", status=1).splitlines()), 1)

    def test_a_shared_object_changes_for_all_who_share_it(self):
        name = self.write_sample("ring")
        self.run_command("set", name, "first/next/memories", "[5]")
        self.assertEqual(self.dump(name, "--path", "again/next/memories"), [5])
        self.run_command("convert", name, "converted.sav")
        self.run_command("diff", name, "converted.sav")
        self.run_command("verify", name)

    def test_a_save_goes_through_a_pipe(self):
        edited = self.run_command("set", "-", "player/hp", "1", stdin=Path("full.sav").read_bytes()).stdout
        self.assertEqual(self.dump("-", "--path", "player/hp", stdin=edited), 1)

    @needs_sodium
    def test_a_save_stays_encrypted_or_unencrypted(self):
        Path("key").write_bytes(bytes(32))
        self.pack(FULL, "secret.sav", "-k", "key")
        self.assertIn("key", self.errors("set", "secret.sav", "player/hp", "1", status=2))
        for name in "secret.sav", "full.sav":
            self.run_command("set", name, "player/hp", "1", "-k", "key")
            self.assertEqual(self.dump(name, "-k", "key").get("encrypted", False), name == "secret.sav")


if __name__ == "__main__":
    unittest.main()
