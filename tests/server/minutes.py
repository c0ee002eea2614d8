"""Six weeks of a made-up team's minutes, in the shapes that real ones have."""

PRESENT = "## Present\n\n- Nora Quill @nquill\n- Ilka Varga @ilka\n- Tomas Okonedo @tomas\n\n"
SMALL_TALK = "".join(f"- Round {n}: the {n} boats of the east pier were counted and logged.\n" for n in range(1, 41))


def meeting(day, body):
    return {f"minutes/{day}.md": f"# Harbour council {day}\n\n{PRESENT}{body}"}


MINUTES = {
    **meeting(
        "2026-02-02",
        "## Mooring fees\n\n- Nora Quill: the fees have not changed for years, and the pier needs new planks.\n"
        "- Decision: the mooring fee is 40 euros a month.\n"
        "- [ ] Ilka Varga to send the lease to the notary by 2026-02-13\n",
    ),
    **meeting(
        "2026-02-09",
        "## Mooring fees\n\n- Tomas Okonedo: two skippers have asked whether the fee covers water too.\n\n"
        "## Winch\n\n- [ ] Tomas Okonedo to order a new cable for the winch by 2026-02-20\n"
        "- [ ] Repaint the harbour office\n",
    ),
    **meeting(
        "2026-02-16",
        "## Mooring fees\n\n- [x] Ilka Varga to send the lease to the notary by 2026-02-13\n\n"
        "## Budget\n\n| Item | Cost | Supplier |\n|---|---|---|\n| Planks | 1200 | Ashby Timber |\n"
        "| Cable | | Ropeworks |\n\n```sh\nledger --month 2\n```\n",
    ),
    **meeting(
        "2026-02-23",
        f"## Count\n\n{SMALL_TALK}\n## Dredging\n\n### Spoil\n\n- Ilka Varga: the spoil 🐟 may go to the old quarry.\n"
        "  - The [permit](https://example.org/permit) covers silt alone.\n"
        "- Decision: the channel 🐟 is dredged in autumn.\n",
    ),
    **meeting(
        "2026-03-02",
        "## Mooring fees\n\n- Nora Quill: forty does not pay for the planks, as the budget shows.\n"
        "- Decision: the mooring fee is 55 euros a month.\n",
    ),
    **meeting(
        "2026-03-09",
        "## Regatta\n\n- [ ] Nora Quill to book the band for the regatta by 2099-06-01\n"
        "- Decision: the regatta starts at the west pier.\n\nSee [[Tide tables]].\n",
    ),
    "people/Ilka Varga.md": "---\ntype: person\n---\nIlka Varga keeps the harbour's books.\n",
    "suppliers.md": "We buy from [[Ashby Timber]] and from Ashby Timber Ltd.\n",
    "plans/pier.dwg": b"\x00\x01AC1032\x00",
    "plans/survey.pdf": b"%PDF-1.7 cut short",
}
