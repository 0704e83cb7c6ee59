"""stats."""
import unittest

from command import CommandCase


class StatsTest(CommandCase):
    def test_stats_account_for_every_decoded_byte(self):
        self.write_world(1000)
        parts, paths, types = self.output("stats", "world.sav", "--top", "99").split("\n\n")
        self.assertRegex(paths, r"\n16000 +13% +1000 +@\w+/\*/rotation\n")
        self.assertRegex(types, r"\n36000 +\d+% +3000 +Vec3\n")
        self.assertEqual(sum(int(row.split()[0]) for row in types.splitlines()[1:]),
                         int(parts.splitlines()[-1].split()[0]))


if __name__ == "__main__":
    unittest.main()
