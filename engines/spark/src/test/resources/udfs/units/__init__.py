from pathlib import Path

FREEZING = int((Path(__file__).parent / "freezing.txt").read_text())
