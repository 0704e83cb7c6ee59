"""The command line, and what reaches the terminal."""
import os
import pty
import subprocess
import unittest

from command import COMMAND, FULL, CommandCase


class MainTest(CommandCase):
    def test_help_version_and_wrong_usage(self):
        for command in "info list verify dump diff stats report set remove pack convert salvage".split():
            self.assertIn("Example:\n  hitchless " + command, self.output(command, "--help"))
            self.assertIn("required", self.errors(command, status=2))
        self.assertRegex(self.output("--version"), r"^hitchless \d+\.\d+\.\d+\n$")
        self.assertIn("Examples:", self.errors(status=2))
        self.assertIn("frobnicate", self.errors("frobnicate", status=2))
        self.assertIn("absent.sav", self.errors("dump", "absent.sav", status=2))

    def test_any_file_name_works(self):
        for name in "[a,b]", "[]", "Zoë 世界.sav", "a=b,c":
            self.run_command("convert", "full.sav", name)
            self.assertEqual(self.output("verify", name, "full.sav"), f"{name}: ok\nfull.sav: ok\n")
            self.assertEqual(self.dump(name), FULL)

    def test_control_characters_never_come_out_raw(self):
        self.pack({"\x1b[0m": "\x1b[0m\x9b\u202e"}, "\x1b.sav")
        for *arguments, status in [("info", "full.sav", 0), ("dump", "full.sav", 0), ("list", ".", 0),
                                   ("stats", "\x1b.sav", 0), ("verify", "\x1b.sav", 0),
                                   ("set", "\x1b.sav", "%1b[0m", "\x1b[1m", 0),
                                   ("diff", "full.sav", "\x1b.sav", 1), ("info", "\x1bx", 2)]:
            done = self.run_command(*arguments, status=status)
            shown = (done.stdout + done.stderr).decode()
            self.assertRegex(shown, r"\\u001b|%1b")
            self.assertNotRegex(shown, "[\0-\t\x0b-\x1f\x7f-\x9f\u202e]")

    def test_a_save_is_not_written_to_a_terminal(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        done = subprocess.run([COMMAND, "convert", "full.sav", "-"], stdout=theirs,
                              stderr=subprocess.PIPE, timeout=60)
        self.assertEqual(done.returncode, 2)
        self.assertIn(b"terminal", done.stderr)


if __name__ == "__main__":
    unittest.main()
