-- Format version 1.

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    host TEXT NOT NULL,
    time_limit_ns INTEGER NOT NULL,
    -- What run.json says of the run, without its inputs.
    manifest TEXT NOT NULL
);

CREATE TABLE sources (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    absolute_name TEXT NOT NULL,
    folder TEXT,
    last_run INTEGER NOT NULL,
    -- Known once the file has been read to its end.
    bytes INTEGER,
    hash TEXT
);
CREATE INDEX sources_by_absolute_name ON sources (absolute_name);

CREATE TABLE results (
    source INTEGER NOT NULL,
    record INTEGER NOT NULL,
    study TEXT NOT NULL,
    variant TEXT NOT NULL,
    solver TEXT NOT NULL,
    input_hash INTEGER NOT NULL,
    solver_version TEXT NOT NULL,
    run INTEGER NOT NULL,
    name TEXT,
    subject TEXT NOT NULL,
    findings TEXT,
    status TEXT NOT NULL,
    wall_ns INTEGER NOT NULL,
    cpu_ns INTEGER,
    message TEXT,
    has_answer INTEGER NOT NULL,
    witness INTEGER,
    PRIMARY KEY (source, record, study, variant, solver)
) WITHOUT ROWID;

-- Results whose input or solver has changed. Nothing is ever deleted from here.
CREATE TABLE replaced AS SELECT * FROM results WHERE FALSE;

CREATE TABLE witnesses (id INTEGER PRIMARY KEY, json TEXT NOT NULL);

CREATE TABLE errors (source INTEGER NOT NULL, line INTEGER, message TEXT NOT NULL);
CREATE INDEX errors_by_source ON errors (source);
