"""stats."""
import os
import re
import unittest
from pathlib import Path

from command import CommandCase, needs_zstd


class StatsTest(CommandCase):
    def tables(self, *arguments):
        """Of single values, fields and types: for each row its stored bytes, share and the rest."""
        tables = self.output("stats", *arguments).split("\n\n")[:3]
        return [[(int(stored), int(share), " ".join(rest.split()))
                 for stored, share, rest in re.findall(r"(?m)^ *(\d+) +(\d+)% +(.*)", table)]
                for table in tables]

    @needs_zstd
    def test_a_photo_comes_before_far_more_zeros(self):
        values, _, _ = self.tables(self.write_sample("photo"))
        self.assertEqual(values[0][2], "614404 photo blob")
        self.assertAlmostEqual(values[0][0], 614400, delta=2000)
        [fog] = [row for row in values if row[2] == "8388612 fog blob"]
        self.assertLess(fog[0], 2000)
        self.assertEqual(values[-1][0], os.path.getsize("photo.sav"))

    def test_the_character_who_holds_half_the_file_is_named(self):
        values, fields, _ = self.tables(self.write_sample("village"))
        self.assertEqual([row[2].split()[1] for row in values[:4]],
                         ["characters", "characters/117", "characters/117/memories", "section"])
        self.assertRegex(values[1][2], 'Character "Mira"$')
        self.assertAlmostEqual(values[1][1], 50, delta=2)
        self.assertNotIn("Villager", str(values))
        self.assertRegex(fields[1][2], r"200 characters/\*/memories u32\[\]")

    def test_a_path_or_a_section_is_looked_into(self):
        name = self.write_sample("village")
        values, _, _ = self.tables(name, "--path", "quests")
        self.assertCountEqual([row[2] for row in values],
                              ["12 quests/bear i32", "12 quests/wolf i32", "28 all of quests"])
        values, _, _ = self.tables(name, "--section", "cave", "--top", "1", "-n", __file__)
        self.assertRegex(values[0][2], r"^8004 section cave: rocks u32\[\], 2000 elements")
        self.assertEqual(len(values), 2)
        self.assertIn("quests/fox", self.errors("stats", name, "--path", "quests/fox", status=2))

    @needs_zstd
    def test_fields_and_types_add_up_and_a_constant_takes_next_to_nothing(self):
        self.write_world(3000)
        values, fields, types = self.tables("world.sav", "--top", "99")
        stored = {row[2].split()[2].partition("/")[2]: row[0] for row in fields}
        self.assertLess(stored["*/scale"], stored["*/position"] / 100)
        self.assertAlmostEqual(stored["*/id"], 3000 * 8, delta=2000)
        self.assertAlmostEqual(sum(size for path, size in stored.items() if path.count("/") == 1),
                               values[0][0], delta=20)
        self.assertIn("108000 9000 Vec3", [row[2] for row in types])
        self.assertAlmostEqual(sum(row[0] for row in types), values[0][0], delta=20)

    def test_scenes_prefabs_and_the_librarys_keys_have_their_names(self):
        name = self.write_sample("scene")
        values, _, _ = self.tables(name)
        self.assertRegex(values[1][2], r"section scene%2fcave: #\d+ scope goblin$")
        self.assertRegex(values[2][2], r"#\d+/state Character")
        self.assertNotRegex(self.output("stats", name) + self.output("dump", name), "@[0-9a-f]{16}")
        cave = self.dump(name, "--section", "scene/cave")
        self.assertTrue(any(key.startswith("destroyed") for key in cave))
        first = next(key for key in cave if key.startswith("#"))
        self.assertEqual(cave[first]["prefab:u64"], {"$key": "goblin"})
        self.pack(self.dump(name), "packed.sav")
        self.run_command("remove", "packed.sav", first, "--section", "scene/cave")
        self.assertRegex(self.output("diff", name, "packed.sav", status=1), "- .*prefab: goblin")
        self.run_command("diff", name, "packed.sav.bak")
        damaged = bytearray(Path(name).read_bytes())
        damaged[len(damaged) // 2] ^= 1
        Path(name).write_bytes(damaged)
        self.assertIn("section scene%2fcave", self.output("verify", name, status=1))
        self.assertIn("section scene%2fcave", self.errors("salvage", name, "new.sav", status=1))

    def test_a_shared_object_counts_once_under_the_nearest_reference(self):
        values, _, _ = self.tables(self.write_sample("ring"))
        sizes = {row[2].split()[1]: row[0] for row in values}
        self.assertAlmostEqual(sizes["first/next/next/memories"], 100000, delta=8000)
        self.assertLess(sizes["first"], os.path.getsize("ring.sav"))
        self.assertLess(sizes["again"], 10)


if __name__ == "__main__":
    unittest.main()
