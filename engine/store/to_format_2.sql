-- schema.sql explains the tables. `version_of`, `time_at` and `fold` come from migrations.py.

CREATE TABLE analyses (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    version TEXT NOT NULL,
    output TEXT NOT NULL,
    required INTEGER NOT NULL,
    UNIQUE (name, version)
);
INSERT INTO analyses VALUES
    (1, 'key-frames', version_of('sampling'), 'key-frames', 1),
    (2, 'signatures', version_of('signature'), 'columns', 1),
    (3, 'descriptors', version_of(), 'columns', 1),
    (4, 'embeddings', version_of('model', 'revision'), 'columns', 1),
    (5, 'embedded subtitles', version_of(), 'lines', 1),
    (6, 'subtitle files', version_of(), 'lines', 1),
    (7, 'speech', version_of(), 'lines', 0),
    (8, 'refined embeddings', '{"of": 4, "version": 1}', 'columns', 1);

CREATE TABLE results (
    video INTEGER NOT NULL REFERENCES videos ON DELETE CASCADE,
    analysis INTEGER NOT NULL REFERENCES analyses ON DELETE CASCADE,
    done INTEGER NOT NULL DEFAULT 0,
    until REAL NOT NULL DEFAULT 0,
    stand_in INTEGER NOT NULL DEFAULT 0,
    failure TEXT,
    tries INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (video, analysis)
) WITHOUT ROWID;
CREATE INDEX results_to_do ON results (analysis) WHERE NOT done;

INSERT INTO results (video, analysis, done, until)
SELECT videos.id, analyses.id,
    CASE analyses.id WHEN 1 THEN decoded WHEN 7 THEN transcribed ELSE key_frames > 0 END,
    CASE WHEN analyses.id = 1 AND spans_done THEN duration ELSE 0 END
FROM videos, analyses;

UPDATE results SET done = 0, until = (
    SELECT time_at(first_row + min(first)) FROM spool JOIN videos ON id = spool.video WHERE id = results.video
) WHERE analysis = 4 AND video IN (SELECT video FROM spool);
UPDATE results SET done = 0 WHERE analysis = 8 AND video IN (SELECT video FROM spool);
DELETE FROM spool WHERE file IS NULL;

-- Format 1 took a crash, a hang or a lack of memory for damage to the file. Those are now tried again.
UPDATE results SET done = 0, until = 0, failure = (
    SELECT damage FROM videos WHERE id = video
) WHERE analysis = 1 AND video IN (
    SELECT id FROM videos WHERE damage LIKE 'the decoder %' OR damage LIKE 'could not be decoded (%'
);
ALTER TABLE files ADD COLUMN tries INTEGER NOT NULL DEFAULT 0;
ALTER TABLE files ADD COLUMN sample BLOB;
ALTER TABLE files ADD COLUMN excluded INTEGER NOT NULL DEFAULT 0;
UPDATE files SET tries = 3
WHERE NOT (failure LIKE 'the decoder %' OR failure LIKE 'could not be decoded (%' OR failure LIKE 'cannot be %');

-- Format 1 kept no name for a video whose file had changed.
CREATE TABLE new_videos (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    fingerprint BLOB NOT NULL UNIQUE,
    recorded TEXT,
    duration REAL NOT NULL DEFAULT 0,
    first_row INTEGER NOT NULL DEFAULT 0,
    key_frames INTEGER NOT NULL DEFAULT 0,
    damage TEXT,
    former_path BLOB
);
INSERT INTO new_videos
SELECT id, fingerprint, recorded, duration, first_row, key_frames,
    CASE WHEN id NOT IN (SELECT video FROM results WHERE failure NOT NULL) THEN damage END,
    CASE WHEN id NOT IN (SELECT video FROM files WHERE video NOT NULL) THEN CAST('/replaced file ' || id AS BLOB) END
FROM videos;
DROP TABLE videos;
ALTER TABLE new_videos RENAME TO videos;
CREATE INDEX replaced_videos ON videos (former_path) WHERE former_path NOT NULL;

CREATE TABLE contents (
    video INTEGER PRIMARY KEY REFERENCES videos ON DELETE CASCADE,
    size INTEGER NOT NULL,
    digest BLOB
);
CREATE INDEX contents_by_digest ON contents (digest);

CREATE TABLE new_columns (
    name TEXT NOT NULL,
    analysis INTEGER NOT NULL,
    file TEXT NOT NULL,
    dtype TEXT NOT NULL,
    shape TEXT NOT NULL,
    blocked INTEGER NOT NULL,
    rows INTEGER NOT NULL,
    PRIMARY KEY (name, analysis)
);
INSERT INTO new_columns
SELECT name,
    CASE
        WHEN name IN ('signature', 'dominant') THEN 2
        WHEN name IN ('edges', 'hsv', 'sift') THEN 3
        WHEN name LIKE 'embedding%' OR name LIKE 'label%' THEN 4
        ELSE 0
    END,
    file, dtype, shape, blocked, rows
FROM columns;
DROP TABLE columns;
ALTER TABLE new_columns RENAME TO columns;

ALTER TABLE lines ADD COLUMN word_times TEXT;
ALTER TABLE lines ADD COLUMN box TEXT;
CREATE VIRTUAL TABLE written_words USING fts5 (own, next, both, tokenize = "unicode61 categories 'L* N* M*'");
CREATE VIRTUAL TABLE title_words USING fts5 (own, next, both, tokenize = "unicode61 categories 'L* N* M*'");
CREATE TRIGGER forget_written_words AFTER DELETE ON lines WHEN old.source = 'screen' BEGIN
    DELETE FROM written_words WHERE rowid = old.id; END;
CREATE TRIGGER forget_title_words AFTER DELETE ON lines WHEN old.source IN ('chapter', 'title') BEGIN
    DELETE FROM title_words WHERE rowid = old.id; END;
CREATE TABLE spellings (word TEXT PRIMARY KEY, backwards TEXT NOT NULL) WITHOUT ROWID;
CREATE INDEX spellings_backwards ON spellings (backwards);

-- Format 1 indexed Hebrew and Arabic with their vowel marks.
UPDATE words SET own = fold(own), next = fold(next), both = fold(both)
WHERE rowid IN (SELECT id FROM words_content WHERE c2 GLOB '*[' || char(0x591) || '-' || char(0x6ff) || ']*');

CREATE TABLE word_forms (form TEXT NOT NULL, word TEXT NOT NULL, PRIMARY KEY (form, word)) WITHOUT ROWID;
INSERT OR REPLACE INTO settings SELECT 'new words', 'true' FROM lines LIMIT 1;

-- Format 1 stored marks with infinite times.
UPDATE marks SET end = max(min(start, 1e7), (SELECT duration FROM videos WHERE id = video)) WHERE end > 1e7;
UPDATE marks SET start = 0, end = (SELECT duration FROM videos WHERE id = video) WHERE start > 1e7;
UPDATE OR REPLACE marks SET time = start WHERE time NOT BETWEEN 0 AND 1e7;

-- Its one basket becomes the first.
CREATE TABLE baskets (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, removed INTEGER NOT NULL);
INSERT INTO baskets VALUES (1, 'clips', 0);

CREATE TABLE new_marks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    basket INTEGER NOT NULL,
    video INTEGER NOT NULL REFERENCES videos ON DELETE CASCADE,
    time REAL NOT NULL,
    start REAL NOT NULL,
    end REAL NOT NULL,
    note TEXT NOT NULL,
    place INTEGER NOT NULL,
    hit_start REAL NOT NULL,
    removed INTEGER NOT NULL
);
INSERT INTO new_marks SELECT rowid, kind = 'basket', video, time, start, end, '', rowid, start, 0 FROM marks;
DROP TABLE marks;
ALTER TABLE new_marks RENAME TO marks;
CREATE INDEX marks_by_basket ON marks (basket);
CREATE INDEX marks_by_video ON marks (video);

CREATE TABLE marked_frames (
    video INTEGER NOT NULL REFERENCES videos ON DELETE CASCADE,
    time REAL NOT NULL,
    jpeg BLOB NOT NULL,
    PRIMARY KEY (video, time)
);
