"""Runs the hitchless command as its users do. tests/cli/CMakeLists.txt sets the environment."""
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

COMMAND = os.environ["HITCHLESS"]

# Every part of a dump, spelled as `dump` spells it.
FULL = {
    "$hitchless": 1,
    "metadata": {
        "id": "000102030405060708090a0b0c0d0e0f", "parent": "ff" * 16,
        "sequence": "18446744073709551615", "kind": "quick", "time": "1969-12-31T23:59:59.000001Z",
        "play_time_ms": 3723004, "title": "Zoë \x1b[2J\x9b", "game_version": {"hex": "ff00"},
        "scene_name": "cave", "playthrough": "Zoë", "data_version": 3, "lineage": "00ff"},
    "game_metadata": {"data_version": 9, "values": {"chapter": 2}},
    "root": {
        "data_version": 3,
        "values": {"player": {"hp:f32": 72.5, "bag:Item[]": [{"id": 1, "name": "rope\x7f"}]},
                   "a%2fb:blob": "00ff", "#7:string": {"hex": "c3"}},
        "types": {"Item": {"fields": {"id": "u16", "name": "string"}}}},
    "sections": {"#1": {"data_version": 4, "values": {"torches": 4, "burn:i64(1/1000s)": 1500}},
                 "#2": {"data_version": 5, "values": {"note": "unmistakable"}}},
    "thumbnail": "89504e47",
}

needs_zstd = unittest.skipUnless(os.environ["HAS_ZSTD"] == "1", "this build has no zstd")
needs_sodium = unittest.skipUnless(os.environ["HAS_SODIUM"] == "1", "this build has no libsodium")


class CommandCase(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        os.chdir(folder.name)
        self.addCleanup(os.chdir, "/")
        self.pack(FULL, "full.sav", "--compression", "none")

    def run_command(self, *arguments, status=0, stdin=b""):
        done = subprocess.run([COMMAND, *arguments], input=stdin, capture_output=True, timeout=120)
        self.assertEqual(done.returncode, status, done.stderr.decode() + str(done.stdout[:2000]))
        self.assertNotRegex(done.stderr.decode(), "Sanitizer|runtime error")
        return done

    def output(self, *arguments, **options):
        return self.run_command(*arguments, **options).stdout.decode()

    def errors(self, *arguments, **options):
        return self.run_command(*arguments, **options).stderr.decode()

    def pack(self, value, name, *options):
        self.run_command("pack", "-", name, *options, stdin=json.dumps(value).encode())

    def dump(self, *arguments, **options):
        return json.loads(self.output("dump", *arguments, **options))

    def write_world(self, entities):
        subprocess.run([os.environ["WRITE_WORLD"], "world.sav", str(entities)], check=True)

    def write_sample(self, kind):
        subprocess.run([os.environ["WRITE_SAMPLE"], kind, kind + ".sav"], check=True)
        return kind + ".sav"

    def damage(self, name, text):
        whole = Path("full.sav").read_bytes()
        self.assertIn(text, whole)
        Path(name).write_bytes(whole.replace(text, text.upper()))
