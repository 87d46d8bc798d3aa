-- A dump of a store that version 0.1.0 wrote. `{folder}` is where its input is.
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE errors (source INTEGER NOT NULL, line INTEGER, message TEXT NOT NULL);
INSERT INTO "errors" VALUES(1,2,'invalid JSON: EOF while parsing a value (column 9)');
CREATE TABLE replaced(
  source INT,
  record INT,
  study TEXT,
  variant TEXT,
  solver TEXT,
  input_hash INT,
  solver_version TEXT,
  run INT,
  name TEXT,
  subject TEXT,
  findings TEXT,
  status TEXT,
  wall_ns INT,
  cpu_ns INT,
  message TEXT,
  has_answer INT,
  witness INT
);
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
INSERT INTO "results" VALUES(1,1,'saturation','GR x0000001','exact',-5724598907218952233,'0.1.0',1,'two','{"register_type":"GR","unroll":1,"nodes":3,"edges":2,"values":2}','{"saturation":2,"upper_bound":2,"verified":true}','optimal',2063,3246,NULL,1,2);
INSERT INTO "results" VALUES(1,1,'saturation','GR x0000001','greedy-k',-5724598907218952233,'0.1.0',1,'two','{"register_type":"GR","unroll":1,"nodes":3,"edges":2,"values":2}','{"saturation":2,"upper_bound":null,"verified":true}','heuristic',25408,27021,NULL,1,1);
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    host TEXT NOT NULL,
    time_limit_ns INTEGER NOT NULL,
    -- What run.json says of the run, without its inputs.
    manifest TEXT NOT NULL
);
INSERT INTO "runs" VALUES(1,'vm',10000000000,'{"format_version":1,"version":"0.1.0","ilp_backend":"CBC","command":["highwater","run","in.jsonl","-o","out","--solvers","exact,greedy-k","--witnesses"],"experiment":{"paths":["in.jsonl"],"solvers":{"saturation":["greedy-k","exact"]},"timeout_seconds":10.0,"unroll":1,"witnesses":true,"jobs":2},"host":{"name":"vm","os":"Linux (Debian GNU/Linux 12)","architecture":"x86_64","cpu":"AMD EPYC","cores":2},"started":"2027-01-02T16:48:46.266Z","ended":"2027-01-02T16:48:46.296Z","finished":true}');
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
INSERT INTO "sources" VALUES(1,'in.jsonl','{folder}/in.jsonl',NULL,1,160,'93c80939a5f085ecf0bd594f9aa624c6');
CREATE TABLE witnesses (id INTEGER PRIMARY KEY, json TEXT NOT NULL);
INSERT INTO "witnesses" VALUES(1,'{"register_type":"GR","unroll":1,"solver":"greedy-k","saturation":2,"time":1,"schedule":{"sum":1,"x":0,"y":0},"saturating_values":[{"node":"x","value":0,"killer":"sum"},{"node":"y","value":0,"killer":"sum"}],"killers":{"kind":"killing-function","values":[{"node":"x","value":0,"killer":"sum"},{"node":"y","value":0,"killer":"sum"}]}}');
INSERT INTO "witnesses" VALUES(2,'{"register_type":"GR","unroll":1,"solver":"exact","saturation":2,"time":1,"schedule":{"sum":1,"x":0,"y":0},"saturating_values":[{"node":"x","value":0,"killer":"sum"},{"node":"y","value":0,"killer":"sum"}],"killers":{"kind":"killing-function","values":[{"node":"x","value":0,"killer":"sum"},{"node":"y","value":0,"killer":"sum"}]}}');
CREATE INDEX sources_by_absolute_name ON sources (absolute_name);
CREATE INDEX errors_by_source ON errors (source);
COMMIT;
