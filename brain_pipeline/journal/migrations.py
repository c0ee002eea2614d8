"""The journal's tables. Its format version is the number of scripts applied, so a released one never changes.

Times are UTC text of one width, which sorts as time does. Lists and objects are JSON.
"""

ENTRIES = """
create table entries (
    seq integer primary key autoincrement,
    recorded_at text not null,
    kind text not null,
    ref text not null,
    payload text not null
);
create index entries_by_ref on entries (kind, ref, seq)
"""

MEMORY = """
create table events (
    seq integer primary key autoincrement,
    id text not null unique,
    source text not null,
    ref text not null,
    action text not null,
    at text not null,
    text text not null,
    text_hash text not null,
    actor text,
    entities text not null,
    tags text not null,
    by_agent integer not null,
    remember integer not null,
    by_pipeline integer not null,
    recorded_at text not null,
    learned_at text
);
create index events_by_ref on events (source, ref, action, at);
create index events_by_time on events (at);
create index events_pending on events (recorded_at) where learned_at is null;

-- Events that were refused as duplicates. Without it, a file added twice could add them the second time.
create table event_repeats (id text primary key) without rowid;

create table memories (
    id text primary key,
    kind text not null,
    state text not null,
    text text not null,
    text_hash text not null,
    tags text not null,
    entities text not null,
    confidence real not null,
    valid_at text not null,
    source text not null,
    source_ref text,
    by_agent integer not null,
    score real,
    reason text not null,
    superseded_by text,
    severity text,
    triggers text not null,
    activities text not null,
    properties text not null,
    revision integer not null,
    created_at text not null,
    updated_at text not null
);
create index memories_by_text on memories (text_hash);
create index memories_by_ref on memories (source_ref);
create index memories_by_state on memories (state, kind, valid_at);

create table memory_events (
    memory_id text not null,
    event_id text not null,
    primary key (memory_id, event_id)
) without rowid;
create index memory_events_by_event on memory_events (event_id);

create table revisions (
    memory_id text not null,
    revision integer not null,
    at text not null,
    change text not null,
    state text not null,
    confidence real not null,
    tags text not null,
    note text not null,
    primary key (memory_id, revision)
) without rowid;

create table tags (
    id text primary key,
    score real not null default 0,
    level text not null default 'secondary',
    choice text,
    memories integer not null default 0,
    events integer not null default 0,
    last_used_at text
) without rowid;

create table sync_jobs (
    name text primary key,
    settings_id text not null,
    cursor text,
    result text not null
) without rowid
"""

# The memories that learning has yet to compare with the others, to see whether one reverses another.
UNCOMPARED = """
create table uncompared_memories (memory_id text primary key) without rowid;
insert into uncompared_memories select id from memories where state = 'active' and kind in ('fact', 'decision', 'rule')
"""

MIGRATIONS = (ENTRIES, MEMORY, UNCOMPARED)
