"""The words of rollups and diary entries in each language. Counts follow a colon, so no noun has to agree with one."""

from collections import Counter
from dataclasses import dataclass
from datetime import date

from babel.dates import format_date

from brain_pipeline.config.settings import Config
from brain_pipeline.memory.periods import Period


@dataclass(frozen=True)
class Wording:
    language: str
    comma: str
    week_dates: str
    this_week: str
    last_week: str
    this_month: str
    last_month: str
    during: str
    leaderboard: str
    leader: str
    nobody: str
    ranking: str
    inactive: str
    activity: str
    events: str
    by_source: str
    by_actor: str
    by_entity: str
    diary: str
    highlights: str
    learned: str
    more: str
    sources: dict[str, str]

    def day(self, day: date) -> str:
        return str(format_date(day, "long", self.language))

    def dates(self, period: Period) -> str:
        if period.unit == "week":
            return self.week_dates.format(first=self.day(period.first), last=self.day(period.last))
        return str(format_date(period.first, "MMMM 'de' y" if self.language == "es" else "MMMM y", self.language))

    def relative(self, period: Period, today: date) -> str | None:
        current = Period.around(period.unit, today)
        this, last = (self.this_week, self.last_week) if period.unit == "week" else (self.this_month, self.last_month)
        return {current: this, current.previous: last}.get(period)

    def tally(self, counts: Counter[str], at_most: int | None = None) -> str:
        ranked = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))
        parts = [f"{name} ({count})" for name, count in ranked[:at_most]]
        return self.comma.join([*parts, self.more.format(count=rest)] if (rest := len(ranked) - len(parts)) else parts)

    def source_tally(self, counts: Counter[str]) -> str:
        return self.tally(Counter({self.sources[source]: count for source, count in counts.items()}))


def _sources(*names: str) -> dict[str, str]:
    return dict(zip(("conversation", "document", "todo", "task", "forum", "commit"), names, strict=True))


WORDINGS = {
    "en": Wording(
        language="en",
        comma=", ",
        week_dates="the week of {first} to {last}",
        this_week="this week",
        last_week="last week",
        this_month="this month",
        last_month="last month",
        during="in {dates}",
        leaderboard="Who was most active {when}",
        leader="Most active {when}: {names}.",
        nobody="Nobody was active {when}.",
        ranking="Ranking by number of events, for {dates}:",
        inactive="No activity: {names}.",
        activity="Activity of {entity} {when}",
        events="Events: {count}.",
        by_source="By kind: {tally}.",
        by_actor="By person: {tally}.",
        by_entity="Concerning: {tally}.",
        diary="Diary for {day}",
        highlights="Highlights:",
        learned="Memories learned: {count}.",
        more="and {count} more",
        sources=_sources("messages", "documents", "to-dos", "tasks", "forum posts", "commits"),
    ),
    "es": Wording(
        language="es",
        comma=", ",
        week_dates="la semana del {first} al {last}",
        this_week="esta semana",
        last_week="la semana pasada",
        this_month="este mes",
        last_month="el mes pasado",
        during="en {dates}",
        leaderboard="Quién fue más activo {when}",
        leader="Más activo {when}: {names}.",
        nobody="Nadie estuvo activo {when}.",
        ranking="Clasificación por número de eventos en {dates}:",
        inactive="Sin actividad: {names}.",
        activity="Actividad de {entity} {when}",
        events="Eventos: {count}.",
        by_source="Por tipo: {tally}.",
        by_actor="Por persona: {tally}.",
        by_entity="Sobre: {tally}.",
        diary="Diario del {day}",
        highlights="Lo destacado:",
        learned="Recuerdos aprendidos: {count}.",
        more="y {count} más",
        sources=_sources("mensajes", "documentos", "pendientes", "tareas", "entradas del foro", "commits"),
    ),
    "ar": Wording(
        language="ar",
        comma="، ",
        week_dates="الأسبوع من {first} إلى {last}",
        this_week="هذا الأسبوع",
        last_week="الأسبوع الماضي",
        this_month="هذا الشهر",
        last_month="الشهر الماضي",
        during="في {dates}",
        leaderboard="من كان الأكثر نشاطًا {when}",
        leader="الأكثر نشاطًا {when}: {names}.",
        nobody="لم يكن أحد نشطًا {when}.",
        ranking="ترتيب الأشخاص الأنشط حسب عدد الأحداث في {dates}:",
        inactive="بلا نشاط: {names}.",
        activity="نشاط {entity} {when}",
        events="عدد الأحداث: {count}.",
        by_source="حسب النوع: {tally}.",
        by_actor="حسب الشخص: {tally}.",
        by_entity="بخصوص: {tally}.",
        diary="يوميات {day}",
        highlights="أبرز الأحداث:",
        learned="الذكريات المكتسبة: {count}.",
        more="والباقي: {count}",
        sources=_sources("رسائل", "مستندات", "أعمال معلقة", "مهام", "مشاركات المنتدى", "إيداعات"),
    ),
}


def wordings(config: Config) -> list[Wording]:
    """For each configured language. The first is also the diary's."""
    own = config.brain.language.partition("-")[0]
    languages: list[str] = [*config.rollups.languages] or [own if own in WORDINGS else "en"]
    return [WORDINGS[language] for language in dict.fromkeys(languages)]
