"""The data of `report`. tests/browser/report tries the page itself."""
import json
import re
import unittest
from pathlib import Path

from command import CommandCase

VALUE, ROOT, SECTION, REST = range(4)


class ReportTest(CommandCase):
    def data(self, name):
        page = self.output("report", name, "-")
        self.assertEqual(page.count("</script"), 2)
        return json.loads(re.search(r'(?s)application/json">(.*?)</script>', page)[1])

    def test_it_has_the_figures_of_stats_and_samples_long_lists(self):
        self.write_world(7000)
        data = self.data("world.sav")
        self.assertAlmostEqual(sum(row[4] for row in data["values"] if row[0] == 1), data["stored"])
        [entities] = [row for row in data["values"] if row[6] == "7000 elements"]
        self.assertRegex(self.output("stats", "world.sav"), rf"\n *{int(entities[4] + 0.5)} +\d+% +{entities[5]} ")
        [rest] = [row for row in data["values"] if row[1] == REST]
        left_out = int(data["words"][rest[2]].split()[0])
        self.assertEqual(left_out + sum(data["words"][row[3]] == "Entity" for row in data["values"]), 7000)
        self.assertRegex(data["notes"][0], f"^{left_out} elements")

    def test_a_ring_of_shared_objects_ends(self):
        data = self.data(self.write_sample("ring"))
        self.assertEqual(max(row[0] for row in data["values"]), 65)
        self.assertTrue(data["notes"])

    def test_a_scenes_names_are_shown(self):
        data = self.data(self.write_sample("scene"))
        self.assertEqual([word for word in data["words"] if "@" in word], [])
        self.assertEqual(sum(row[6] == "goblin" for row in data["values"]), 500)
        self.assertEqual(data["notes"], [])

    def test_it_replaces_a_page_but_no_save(self):
        for _ in range(2):
            self.run_command("report", "full.sav", "full.html")
        self.assertTrue(Path("full.html").read_text().startswith("<!doctype html>"))
        self.assertIn("replace a save", self.errors("report", "full.sav", "full.sav", status=2))


if __name__ == "__main__":
    unittest.main()
