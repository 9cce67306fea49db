"""The command, for tests of its workers. The paper would take a third of their time."""

from unittest.mock import patch

from penux_bench.cli import main

if __name__ == "__main__":
    with patch("penux_leaderboard.manuscript.files.write_files"):
        main()
