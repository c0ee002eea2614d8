"""Notes that each hold one fact which only the scripted server finds."""

from tests.llm_server import FOUNDING


def founder(number):
    return f"Ada Bren{'abcdefghij'[number // 10]}{'abcdefghij'[number % 10]}k"


def notes(count, first=0):
    return {
        f"note-{n:02}.md": f"# Note {n}\n\nLater, {founder(n)} set up {founder(n)[4:]}ley Mill by the river.\n"
        for n in range(first, first + count)
    }


def founded(space):
    return len(space.edges("FOUNDED"))


def asked_about(requests):
    return [person for request in requests for person, _ in FOUNDING.findall(request.text)]
