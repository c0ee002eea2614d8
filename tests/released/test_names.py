"""A program written against a release keeps working."""

from tests.released.names import public_names


def test_no_public_name_is_lost(release, brain):
    released = (release / "names.txt").read_text(encoding="utf-8").splitlines()
    lost = set(released) - set(public_names(brain))
    assert not lost, "\n".join(sorted(lost))
