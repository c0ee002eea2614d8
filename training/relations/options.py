"""The command line of the relation head's script and the tagging head's, which read the same data."""

import argparse
from pathlib import Path


def parse_options(description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--redocred", type=Path, required=True, help="dev_revised.json, or the same as JSON Lines")
    parser.add_argument("--fewrel", type=Path, required=True, help="FewRel's data/val_wiki.json")
    parser.add_argument("--minutes", type=Path, required=True, help="a folder with each team's minutes in a subfolder")
    parser.add_argument("--work", type=Path, default=Path("build/training"), help="where the model's states are kept")
    return parser.parse_args()
