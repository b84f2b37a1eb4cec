"""After any change to its files, a flow in parts gives the rows of a forced run without parts."""

import unittest

from tests.exec.random_increments import try_project


class RandomIncrements(unittest.TestCase):
    def test_random_flows_and_changes(self):
        self.assertGreater(sum(try_project(seed) for seed in range(8)), 100)
