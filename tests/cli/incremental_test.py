"""Every command on a manifest with its packs."""
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from command import COMMAND, CommandCase, needs_sodium

SAVE = "saves/world.sav"


def write_chunks(round_, first, count, *more, folder="saves", slot="world", size=2000):
    subprocess.run([os.environ["WRITE_CHUNKS"], folder, slot, *map(str, (round_, first, count, size)),
                    *more], check=True)


def mark(chunk, round_):
    return f"chunk {chunk} round {round_}."


class IncrementalCase(CommandCase):
    def marks_in(self, name, *options):
        sections = self.dump(name, *options).get("sections", {})
        return {int(key[1:]): next(value for value in each["values"].values() if value.startswith("chunk"))
                for key, each in sections.items()}


class IncrementalTest(IncrementalCase):
    """Chunks 0 to 39 in one pack, later versions of 0 to 3 in another, and of 0 in the manifest."""

    def setUp(self):
        super().setUp()
        write_chunks(1, 0, 40)
        write_chunks(2, 0, 4, size=20000)
        write_chunks(3, 0, 1, size=0)
        self.marks = {chunk: mark(chunk, 1) for chunk in range(40)}
        self.marks |= {chunk: mark(chunk, 2) for chunk in range(4)} | {0: mark(0, 3)}
        self.old, self.new = self.pack_with(5, 1), self.pack_with(1, 2)
        self.assertNotEqual(self.old, self.new)
        self.assertIn(mark(0, 3).encode(), Path(SAVE).read_bytes())

    def pack_with(self, chunk, round_):
        [path] = [path for path in Path("saves").glob("*.pack")
                  if mark(chunk, round_).encode() in path.read_bytes()]
        return path

    def spoil(self, path, chunk, round_):
        text = mark(chunk, round_).encode()
        path.write_bytes(path.read_bytes().replace(text, text.upper()))

    def test_reading_commands_see_the_whole_world_and_change_nothing(self):
        Path("saves/.hitchless-0123456789abcdef.tmp").write_text("a running game's")
        before = {path: path.read_bytes() for path in Path("saves").iterdir()}
        self.assertEqual(self.marks_in(SAVE), self.marks)
        self.assertEqual(self.dump(SAVE, "-s", "#2", "-p", "mark"), mark(2, 2))
        shown = self.output("info", SAVE)
        self.assertRegex(shown, r"whole save +\d+ +40\n")
        self.assertRegex(shown, rf"{self.old.name} +{self.old.stat().st_size} +36\n")
        self.assertRegex(shown, rf"{self.new.name} +\d+ +3\n")
        total = sum(path.stat().st_size for path in (Path(SAVE), self.old, self.new))
        self.assertRegex(self.output("stats", SAVE), rf"\n *{total} +100% +\d+ +whole save\n")
        files = [str(path) for path in Path("saves").glob("[!.]*")]
        self.assertEqual(self.output("verify", *files), "".join(f"{name}: ok\n" for name in files))
        listed = self.run_command("list", "saves")
        self.assertEqual([line.split()[0] for line in listed.stdout.decode().splitlines()],
                         ["FILE", "world.sav", "world.sav.bak"])
        self.assertEqual(listed.stderr, b"")
        changes = self.output("diff", SAVE + ".bak", SAVE, "-i", status=1)
        self.assertEqual(set(re.findall(r"section (#\d+)", changes)), {"#0"})
        self.assertEqual({path: path.read_bytes() for path in Path("saves").iterdir()}, before)

    def test_convert_makes_one_file_that_needs_no_pack(self):
        self.run_command("convert", SAVE, "one.sav")
        piped = self.run_command("convert", SAVE, "-").stdout
        self.assertEqual(piped, Path("one.sav").read_bytes())
        self.assertEqual(self.output("diff", SAVE, "one.sav"), "")
        self.assertEqual(self.errors("convert", SAVE, SAVE), "")
        self.assertEqual(self.marks_in(SAVE + ".bak"), self.marks)
        shutil.move(SAVE, "moved.sav")
        shutil.rmtree("saves")
        for name in "one.sav", "moved.sav":
            self.assertEqual(self.marks_in(name), self.marks)

    def test_a_missing_pack_is_named_with_the_sections_that_it_costs(self):
        self.new.unlink()
        loss = f"pack '{self.new.name}' is missing; it costs 3 sections: #1, #2, #3\n"
        self.assertIn(loss, self.output("verify", SAVE, status=1))
        for arguments in [("info", SAVE), ("list", "saves"), ("stats", SAVE), ("dump", SAVE),
                          ("report", SAVE, "-"), ("diff", SAVE, SAVE), ("convert", SAVE, "one.sav")]:
            self.assertIn(loss, self.errors(*arguments, status=1), arguments)
        self.assertEqual(self.output("dump", SAVE, status=1), "")
        self.assertFalse(Path("one.sav").exists())
        self.assertIn(self.new.name, self.errors("dump", SAVE, "-s", "#2", status=1))
        self.assertEqual(self.dump(SAVE, "-s", "#7", "-p", "mark"), mark(7, 1))

    def test_set_writes_only_a_new_manifest_and_the_game_carries_on_from_it(self):
        packs = {path: path.read_bytes() for path in Path("saves").glob("*.pack")}
        for chunk in 7, 0:
            self.marks[chunk] = "chunk edited"
            self.run_command("set", SAVE, "mark", "chunk edited", "-s", f"#{chunk}")
        self.run_command("set", SAVE, "round", "9")
        self.assertEqual(self.marks_in(SAVE), self.marks)
        self.assertLess(os.path.getsize(SAVE), 5000)
        self.assertEqual({path: path.read_bytes() for path in Path("saves").glob("*.pack")}, packs)
        for round_ in 4, 5, 6:
            write_chunks(round_, 20, 1)
        self.assertEqual(self.marks_in(SAVE), self.marks | {20: mark(20, 6)})
        self.assertEqual(list(Path("saves").glob("*.aside")), [])

    def test_set_leaves_a_save_alone_that_lacks_a_pack(self):
        self.new.unlink()
        before = Path(SAVE).read_bytes()
        self.assertIn("not whole", self.errors("set", SAVE, "round", "9", status=1))
        self.assertEqual(Path(SAVE).read_bytes(), before)

    def test_a_spare_pack_serves_as_well(self):
        spare = self.new.rename(self.new.with_suffix(".spare"))
        self.assertEqual(self.marks_in(SAVE), self.marks)
        self.run_command("verify", SAVE, str(spare))

    def test_damage_in_a_pack_costs_only_the_sections_that_it_touches(self):
        for chunk in 1, 7, 9:
            self.spoil(self.old, chunk, 1)
        faults = rf"section (#\d+) in pack '{self.old.name}'"
        self.assertEqual(re.findall(faults, self.output("verify", SAVE, status=1)), ["#7", "#9"])
        self.assertEqual(re.findall(faults, self.output("verify", str(self.old), status=1)),
                         ["#1", "#7", "#9"])
        for arguments in ("stats", SAVE), ("convert", SAVE, "one.sav"):
            self.assertEqual(re.findall(faults, self.errors(*arguments, status=1)), ["#7", "#9"])
        self.assertFalse(Path("one.sav").exists())

    def test_salvage_takes_earlier_versions_and_says_so(self):
        self.assertIn("sections kept: 40", self.errors("salvage", SAVE, "whole.sav"))
        self.assertEqual(self.marks_in("whole.sav"), self.marks)
        self.new.unlink()
        self.spoil(self.old, 3, 1)
        said = self.errors("salvage", SAVE, "one.sav", status=1)
        self.assertEqual(re.findall(r"section (#\d+): an earlier version", said), ["#1", "#2"])
        self.assertIn("section #3 is lost", said)
        del self.marks[3]
        self.assertEqual(self.marks_in("one.sav"), self.marks | {1: mark(1, 1), 2: mark(2, 1)})

    def test_salvage_searches_a_pack_that_was_cut_short(self):
        whole = self.new.read_bytes()
        self.new.write_bytes(whole[:whole.index(mark(3, 2).encode())])
        self.assertRegex(self.output("verify", SAVE, status=1), "file is truncated.*costs 3 sections")
        self.assertNotRegex(self.errors("salvage", SAVE, "one.sav", status=1), "root is|metadata is")
        self.assertEqual(self.marks_in("one.sav"), self.marks | {3: mark(3, 1)})

    def test_another_pack_under_the_name_gives_nothing(self):
        write_chunks(9, 0, 40, folder="other")
        shutil.copy(next(Path("other").glob("*.pack")), self.new)
        self.assertIn("another file has taken its name", self.output("verify", SAVE, status=1))
        self.run_command("salvage", SAVE, "one.sav", status=1)
        self.assertEqual(self.marks_in("one.sav")[2], mark(2, 1))

    def test_salvage_finds_the_packs_of_a_damaged_manifest(self):
        self.spoil(Path(SAVE), 0, 3)
        self.assertIn("section #0", self.output("verify", SAVE, status=1))
        self.assertIn("earlier version", self.errors("salvage", SAVE, "one.sav", status=1))
        self.assertEqual(self.marks_in("one.sav"), self.marks | {0: mark(0, 2)})
        whole = Path(SAVE).read_bytes()
        Path(SAVE).write_bytes(whole[:whole.index(mark(0, 3).upper().encode())])
        self.assertIn("list of its packs is lost", self.errors("salvage", SAVE, "two.sav", status=1))

    def test_a_pack_is_neither_a_save_nor_replaced(self):
        before = self.old.read_bytes()
        for command in "info", "dump", "stats":
            self.assertIn("is a pack", self.errors(command, str(self.old), status=1))
        for arguments in ("convert", "full.sav"), ("salvage", "full.sav"), ("info", "full.sav", "-t"):
            self.assertIn("a pack", self.errors(*arguments, str(self.old), status=2))
        self.assertEqual(self.old.read_bytes(), before)

    def test_a_manifest_from_a_pipe_says_what_it_needs(self):
        for arguments in ("dump", "-"), ("convert", "-", "one.sav"), ("salvage", "-", "one.sav"):
            self.assertIn("in its folder",
                          self.errors(*arguments, stdin=Path(SAVE).read_bytes(), status=2))


class OtherWorldsTest(IncrementalCase):
    @needs_sodium
    def test_an_encrypted_world_converts_with_its_key(self):
        write_chunks(1, 0, 10, "encrypt")
        Path("key").write_bytes(bytes(32))
        marks = {chunk: mark(chunk, 1) for chunk in range(10)}
        [pack] = map(str, Path("saves").glob("*.pack"))
        self.assertEqual(self.output("verify", SAVE, pack).count("contents not checked"), 2)
        self.assertEqual(self.output("verify", SAVE, pack, "-k", "key"), f"{SAVE}: ok\n{pack}: ok\n")
        self.assertIn("key", self.errors("convert", SAVE, "one.sav", status=2))
        for command in "convert", "salvage":
            self.run_command(command, SAVE, "one.sav", "-k", "key", "-c", "none")
            self.assertNotIn(b"chunk", Path("one.sav").read_bytes())
            self.assertEqual(self.marks_in("one.sav", "-k", "key"), marks)
        self.run_command("convert", SAVE, "open.sav", "-k", "key", "--decrypt")
        self.assertEqual(self.marks_in("open.sav"), marks)

    def test_a_pack_that_is_lost_with_its_roster_casts_doubt_on_all_below_it(self):
        write_chunks(1, 0, 1200, size=0)
        write_chunks(2, 1100, 1200, size=0)
        used = re.findall(r"\w+\.pack", self.output("info", SAVE))
        for path in Path("saves").glob("*.pack"):
            if path.name not in used:
                path.unlink()
        self.assertRegex(self.output("verify", SAVE, status=1), r"\.pack' is missing\n$")
        self.run_command("convert", SAVE, "whole.sav", "-c", "none")
        Path("saves", used[-1]).unlink()
        self.assertIn("may be lost, and it may have replaced 1200 sections",
                      self.errors("convert", SAVE, "one.sav", status=1))
        self.run_command("salvage", SAVE, "one.sav", "-c", "none", status=1)
        self.assertEqual(self.marks_in("one.sav"), {chunk: mark(chunk, 1) for chunk in range(1200)})

    def test_a_save_without_its_packs_says_what_to_copy(self):
        write_chunks(1, 0, 1200, size=0)
        for path in Path("saves").glob("*.pack"):
            path.unlink()
        for said in self.output("verify", SAVE, status=1), self.errors("dump", SAVE, status=1):
            self.assertIn("any number of sections may be lost\n", said)
            self.assertIn("copy the .pack files too", said)

    def test_list_follows_lines_and_not_numbers(self):
        for round_, slot in enumerate("abc"):
            write_chunks(round_, 0, 1, slot=slot)
        write_chunks(1, 0, 1, folder="laptop", slot="later")
        shutil.copytree("laptop", "saves", dirs_exist_ok=True)
        names = [line.split()[0] for line in self.output("list", "saves").splitlines()]
        self.assertEqual(names, ["FILE", "later.sav", "c.sav", "b.sav", "a.sav"])

    @unittest.skipIf(os.environ["SANITIZERS"], "a sanitizer holds on to freed memory")
    def test_no_command_holds_the_world(self):
        size, count = 1 << 18, 192
        write_chunks(1, 0, count, size=size)
        for arguments in [("verify", SAVE), ("stats", SAVE), ("convert", SAVE, "a.sav", "-c", "none"),
                          ("salvage", SAVE, "b.sav", "-c", "none"), ("dump", SAVE, "-s", "#9")]:
            limit = f'ulimit -d {size * count // 2048} && exec "$@"'
            done = subprocess.run(["sh", "-c", limit, "sh", COMMAND, *arguments], capture_output=True)
            self.assertEqual(done.returncode, 0, (arguments, done.stderr))
        self.assertGreater(os.path.getsize("a.sav"), size * count)


if __name__ == "__main__":
    unittest.main()
