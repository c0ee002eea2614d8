import subprocess
import sys

import pytest

PROGRAM = """
import gc
from brain_pipeline.core.gc_tuning import sparing_collector, tune_collector
{tuning}
frozen = [gc.get_freeze_count()]
kept = []
for _ in range(2):
    kept += ([] for _ in range(10_000))
    with sparing_collector("fractions"):
        import fractions
    frozen.append(gc.get_freeze_count())
print(gc.isenabled(), frozen[1] > frozen[0], frozen[2] > frozen[1] + 5000)
"""


@pytest.mark.parametrize(("tuning", "freezes"), [("tune_collector()", True), ("", False)])
def test_only_our_own_program_freezes_objects_and_only_once(tuning, freezes):
    done = subprocess.run([sys.executable, "-c", PROGRAM.format(tuning=tuning)], capture_output=True, text=True)
    assert done.stdout.split() == ["True", str(freezes), "False"], done.stderr
