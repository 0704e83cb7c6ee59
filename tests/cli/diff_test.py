"""diff."""
import json
import unittest

from command import FULL, CommandCase


class DiffTest(CommandCase):
    def test_diff_names_each_path(self):
        changed = json.loads(json.dumps(FULL))
        changed["metadata"]["scene_name"] = "town"
        changed["root"]["values"] = {
            "player": {"hp:f64": 72.5, "bag:Item[]": [[2, "rope\x7f"], [3, ""]], "mp:f32": -0.0},
            "#7:string": {"hex": "c3"}}
        changed["sections"] = {"#1": {"data_version": 6, "values": {"torches": 5, "burn:i64(1/1000s)": 1500}}}
        self.pack(changed, "b.sav")
        self.assertEqual(self.output("diff", "full.sav", "b.sav", status=1).splitlines(), [
            "~ metadata: scene: cave -> town", "~ player/hp: type f32 -> f64",
            "~ player/bag/0/id: 1 -> 2", '+ player/bag/1: {id: 3, name: ""}', "+ player/mp: -0.0",
            "- a%2fb: (2 bytes: 00ff)",
            "~ section #1: data version 4 -> 6", "~ section #1: torches: 4 -> 5",
            "- section #2: 42 bytes"])

    def test_diff_shows_where_migrations_differ_once_for_each_type(self):
        for name, steps in ("a.sav", [[2, 7]]), ("b.sav", [[2, 7], [3, 7]]):
            root = {"data_version": 0,
                    "values": {"bag:Item[]": [{"mark": -1}, {"mark": 65}], "pet:versioned": {}},
                    "types": {"Item": {"migrations": steps, "fields": {"mark": "char"}},
                              "versioned": {"data_version": len(steps)}}}
            self.pack({"$hitchless": 1, "root": root}, name)
            self.assertEqual(self.dump(name)["root"], root)
        self.assertEqual(self.output("diff", "a.sav", "b.sav", "-i", status=1).splitlines(), [
            "~ bag/*: migrations 2 -> 2, 3",
            "~ pet: migrations none at data version 1 -> none at data version 2"])
        self.assertNotIn("versioned", self.output("stats", "a.sav"))

    def test_diff_goes_by_meaning(self):
        def world(ids, quests):
            values = {"units:Unit[]": [{"id": i, "hp": 100} for i in ids], "quests:Quest[map]": quests}
            types = {"Unit": {"fields": {"id": "u32", "hp": "i32"}},
                     "Quest": {"role": "tuple", "fields": {"#0": "string", "#1": "i32"}}}
            return {"$hitchless": 1, "root": {"values": values, "types": types}}

        self.pack(world(range(2000), [["bear", 1], ["well", 2]]), "a.sav")
        self.pack(world([i for i in range(2000) if i != 700], [["well", 2], ["wolf", 3], ["bear", 1]]), "b.sav")
        self.assertEqual(self.output("diff", "a.sav", "b.sav", "-i", status=1).splitlines(),
                         ["- units/700: {id: 700, hp: 100}", "+ quests/wolf: 3"])

    def test_diff_shows_a_wider_type_once(self):
        for name, kind in ("a.sav", "u8"), ("b.sav", "i64"):
            self.pack({"$hitchless": 1, "root": {"values": {f"levels:{kind}[]": [1, 2, 3]}}}, name)
        self.assertEqual(self.output("diff", "a.sav", "b.sav", "-i", status=1),
                         "~ levels/*: type u8 -> i64\n")

    def test_diff_can_ignore_metadata(self):
        for name in "a.sav", "b.sav":
            self.pack({"a": [None, 1]}, name)
        self.assertIn("metadata: id", self.output("diff", "a.sav", "b.sav", status=1))
        self.assertEqual(self.output("diff", "a.sav", "b.sav", "--ignore-metadata"), "")


if __name__ == "__main__":
    unittest.main()
