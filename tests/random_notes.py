"""Seeded notes and changes to them, for comparing an incremental build with a whole one."""

PEOPLE = ["Marta Okonedo", "MARTA OKONEDO", "Ivo Brandvold", "José Muñoz", "Jose Munoz", "Okonedo", "Jordan", "Pepe"]
THINGS = ["Quillon Works", "Tessaly Ford", "Jordan", "Orchard Plan", "orchard plan", "Gone in the Morning", "Quarto"]
TITLES = [*PEOPLE[:4], *THINGS, "Jordan (river)", "Jordan (singer)"]
SENTENCES = [
    "{person} founded {thing}.",
    "{person} was born in {thing}.",
    "{person} was elected chair of Quillon Works in 201{number}.",
    "{person} stepped down as chair of Quillon Works in 201{number}.",
    "We asked {person} about {thing}.",
    "See [[{thing}]] and [[note-{number}]]. #tag{number}",
    "This footer belongs to Quillon Works.",
    "- {person}\n- {thing}",
    "## {thing}",
    "## 2026-03-1{number}",
    "{person} saw {thing} yesterday, and will call by Friday.",
]
QUESTIONS = [*PEOPLE, *THINGS, "Who founded Quillon Works?", "Where was Ivo Brandvold born?", "footer tag3"]


MINUTES = [
    "- We decided to move invoicing to {thing}.",
    "- Change of plan: we agreed to move invoicing to {thing} instead.",
    "- {person} will send the lease to {thing} by Friday.",
    "- {person} has sent the lease to {thing}.",
    "- [ ] Oil the winch",
    "- [x] Oil the winch",
    "- {person} takes over as chair of {thing}.",
    "- {thing}\n  - {person}: I'll draft the reply.\n  - No objections.",
]


def note(pick):
    def fill(text):
        return text.format(person=pick.choice(PEOPLE), thing=pick.choice(THINGS), number=pick.randrange(6))

    head = pick.choice(["", f"# {pick.choice(TITLES)}", fill("---\ntitle: {person}\naliases: [Pepe]\n---")])
    return "\n\n".join([head, *map(fill, pick.choices(SENTENCES, k=pick.randint(0, 6)))]) + "\n"


TEAM = ["Nora Quill", "Nora Brandt", "Michael Oakes", "Ivo Brandvold", "Ivo Tessaly", "Ada Brennick"]
AGENDA = ["Sluice gate", "Sluice gate repair", "Harvest fair stall", "Harvest fair stall rota", "Flour dust", "Ivo"]
TALK = [
    "{first} has a plan for the flour dust.",
    "{first}: we talked about the mill race {number} times.",
    "Work on the {word} schedule has begun.",
    "We asked {first} about the {word} of the mill race.",
    "Mike will look at the flour-dust filter.",
]


def meeting(pick):
    """Minutes with first names, drifting titles, tickets and recurring phrases."""
    lines = ["## Present\n", *(f"- {name}" for name in pick.sample([*TEAM, "Ada", "Nora"], 2)), "\n## Agenda\n"]
    for title in pick.sample(AGENDA, 2):
        lines.append(f"- {title} {pick.choice(['', '', '#41', 'mill/works#41', 'mill/yard#41'])}")
        for line in pick.sample(TALK, 2):
            first, word = pick.choice(TEAM).split()[0], pick.choice(["grain", "silt", "weir"])
            lines.append("  - " + line.format(first=first, word=word, number=pick.randrange(3)))
    return "\n".join(lines) + "\n"


def change(space, pick):
    victim = pick.choice(sorted(space.notes.rglob("*.md")))
    name = f"{pick.choice(['', 'a/', 'b/'])}note-{pick.randrange(20)}.md"
    action = pick.choice(["add", "add", "edit", "append", "move", "delete", "break"])
    if action in ("add", "move"):
        content = note(pick) if action == "add" else victim.read_bytes()
        if action == "move":
            victim.unlink()
        space.write({name: content})
    elif action == "delete":
        victim.unlink()
    else:
        more = victim.read_bytes() + b"\n\n" + note(pick).encode()
        victim.write_bytes({"edit": note(pick).encode(), "append": more, "break": b"\0\1\2" * 50}[action])
