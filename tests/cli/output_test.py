"""What pack, convert and salvage do with the file that they replace."""
import json
import os
import re
import unittest
from pathlib import Path

from command import FULL, CommandCase, needs_sodium


class OutputTest(CommandCase):
    def gold_in(self, name, *options):
        return self.dump(name, "--path", "gold", *options)

    def test_each_command_keeps_what_it_replaces_as_the_backup(self):
        Path("full.json").write_text(json.dumps(FULL))
        for command, source in ("pack", "full.json"), ("convert", "full.sav"), ("salvage", "full.sav"):
            out = command + ".sav"
            self.pack({"gold": 1}, out)
            self.pack({"gold": 2}, out)
            self.run_command(command, source, out)
            self.assertEqual(self.dump(out), FULL)
            self.assertEqual(self.gold_in(out + ".bak"), 2)
        self.assertEqual(list(Path().glob("*.aside")), [])

    def set_aside_by(self, *arguments, **options):
        """Runs the command, and gives the one file that it says it has set aside."""
        [name] = re.findall(r"aside as '(\w+\.sav\.\d+\.aside)'", self.errors(*arguments, **options))
        return name

    def test_a_damaged_save_is_set_aside_and_spares_the_backup(self):
        self.pack({"gold": 1}, "a.sav.bak")
        for _ in range(2):
            self.damage("a.sav", b"unmistakable")
            damaged = Path("a.sav").read_bytes()
            aside = self.set_aside_by("convert", "full.sav", "a.sav")
            self.assertEqual(Path(aside).read_bytes(), damaged)
        self.assertEqual(len(list(Path().glob("*.aside"))), 2)
        self.assertEqual(self.gold_in("a.sav.bak"), 1)

    def test_a_backup_is_set_aside_unless_the_save_carries_on_from_it(self):
        self.pack({"$hitchless": 1, "metadata": {"sequence": 3}}, "other_machine")
        self.pack({"$hitchless": 1, "root": {"data_version": 9}}, "later_game")
        Path("unreadable").write_text("from the future")
        self.pack({"gold": 1}, "a.sav")
        for kind in "other_machine", "later_game", "unreadable":
            Path("a.sav.bak").write_bytes(Path(kind).read_bytes())
            aside = self.set_aside_by("pack", "-", "a.sav", stdin=b'{"gold": 1}')
            self.assertEqual(Path(aside).read_bytes(), Path(kind).read_bytes())
            self.assertEqual(self.gold_in("a.sav.bak"), 1)

    def test_a_parent_or_an_earlier_edit_gives_way(self):
        self.pack({"$hitchless": 1, "metadata": {"id": "ff" * 16, "sequence": 1}}, "full.sav.bak")
        for _ in range(2):
            self.assertEqual(self.errors("convert", "full.sav", "full.sav"), "")
            self.assertEqual(self.dump("full.sav.bak"), FULL)

    def test_a_link_stays_a_link_and_the_mode_is_kept(self):
        Path("synced").mkdir()
        Path("a.sav").symlink_to("synced/a.sav")
        self.pack({"gold": 1}, "a.sav")
        Path("a.sav").chmod(0o600)
        self.pack({"gold": 2}, "a.sav")
        self.assertEqual((self.gold_in("synced/a.sav"), self.gold_in("a.sav.bak")), (2, 1))
        self.assertEqual(Path("synced/a.sav").stat().st_mode & 0o777, 0o600)

    def test_a_thumbnail_replaces_a_picture_but_no_save(self):
        self.damage("bad.sav", b"unmistakable")
        self.assertIn("replace a save", self.errors("info", "full.sav", "-t", "bad.sav", status=2))
        for old in b"", b"GIF", b"GIF89a" * 100:
            Path("shot").write_bytes(old)
            self.run_command("info", "full.sav", "-t", "shot")
            self.assertEqual(Path("shot").read_bytes(), b"\x89PNG")

    @needs_sodium
    def test_encryption_is_dropped_only_on_request(self):
        Path("key").write_bytes(bytes(range(32)))
        self.pack(FULL, "secret.sav", "-k", "key")
        Path("secret.json").write_text(self.output("dump", "secret.sav", "-k", "key"))
        Path("full.json").write_text(json.dumps(FULL))
        for arguments in [("pack", "secret.json", "new.sav"), ("pack", "secret.json", "-"),
                          ("pack", "full.json", "secret.sav"), ("convert", "full.sav", "secret.sav"),
                          ("convert", "full.sav", "secret.sav", "-k", "key"),
                          ("salvage", "full.sav", "secret.sav", "-k", "key")]:
            self.assertIn("--decrypt", self.errors(*arguments, status=2))
        self.assertEqual(list(Path().glob("*.sav.*")), [])
        self.run_command("salvage", "secret.sav", "new.sav", "-k", "key")
        self.assertTrue(self.dump("new.sav", "-k", "key")["encrypted"])
        aside = self.set_aside_by("pack", "secret.json", "secret.sav", "--decrypt")
        self.assertEqual(self.dump("secret.sav"), FULL)
        self.assertTrue(self.dump(aside, "-k", "key")["encrypted"])

    def test_a_failed_pack_leaves_out_untouched(self):
        before = Path("full.sav").read_bytes()
        impossible = {"values": {"a:A[]": []}, "types": {"A": {"fields": {"self": "A"}}}}
        for text, cause in [('{"a": 1,,}', "line 1, column 9"),
                            ("[" * 100000, "line 1, column 514: values are nested deeper"),
                            (json.dumps({"$hitchless": 1, "sections": {"s": impossible}}), "itself"),
                            ('{"$hitchless": 1, "rot": {}}', "line 1, column 19: expected one of")]:
            self.assertIn(cause, self.errors("pack", "-", "full.sav", stdin=text.encode(), status=1))
        self.assertEqual(Path("full.sav").read_bytes(), before)
        self.assertEqual(os.listdir(), ["full.sav"])

    def test_no_input_is_replaced_by_something_else(self):
        Path("a.json").write_text("{}")
        self.run_command("pack", "a.json", "./a.json", status=2)
        self.run_command("salvage", "full.sav", "./full.sav", status=2)
        self.run_command("info", "full.sav", "--thumbnail", "full.sav", status=2)
        self.assertEqual(Path("a.json").read_text(), "{}")
        self.assertEqual(self.dump("full.sav"), FULL)

    @needs_sodium
    def test_encrypted_saves_need_their_key_file(self):
        Path("raw.key").write_bytes(bytes(range(32)))
        Path("hex.key").write_text(bytes(range(32)).hex() + "\r\n")
        Path("other.key").write_bytes(bytes(32))
        self.pack(FULL, "secret.sav", "--key-file", "raw.key")
        self.run_command("convert", "secret.sav", "secret.sav", "-k", "hex.key", "-c", "none")
        self.assertNotIn(b"unmistakable", Path("secret.sav").read_bytes())
        self.assertEqual(self.dump("secret.sav", "-k", "hex.key"), FULL | {"encrypted": True})
        self.assertIn("key", self.errors("dump", "secret.sav", status=2))
        self.assertIn("key", self.errors("verify", "secret.sav", "-k", "other.key", status=2))
        self.assertIn("64 hex digits", self.errors("dump", "secret.sav", "-k", "full.sav", status=2))
        self.assertIn("contents not checked", self.output("verify", "secret.sav"))
        self.run_command("convert", "secret.sav", "open.sav", "-k", "raw.key", "--decrypt")
        self.assertEqual(self.dump("open.sav"), FULL)


if __name__ == "__main__":
    unittest.main()
