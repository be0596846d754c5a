-- The catalogue of a new library. Paths are BLOBs, since file names need not be UTF-8. Times are seconds, as a
-- player shows them. All SQL in this folder must run on SQLite 3.26, which RHEL 8 has.

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL); -- values are JSON

CREATE TABLE roots (path BLOB PRIMARY KEY);

-- The symlinks that scans have followed. Files are known by their real paths.
CREATE TABLE links (path BLOB PRIMARY KEY, target BLOB NOT NULL);

-- A video is its content. Its key-frames are consecutive rows of the columns.
CREATE TABLE videos (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    fingerprint BLOB NOT NULL UNIQUE, -- its lasting name: its SHA-256, or random if it was new by its size alone
    recorded TEXT, -- ISO date
    duration REAL NOT NULL DEFAULT 0,
    first_row INTEGER NOT NULL DEFAULT 0,
    key_frames INTEGER NOT NULL DEFAULT 0,
    damage TEXT,
    former_path BLOB -- set while no file holds the video: the file that did, until its content changed
);
CREATE INDEX replaced_videos ON videos (former_path) WHERE former_path NOT NULL;

-- What a video's files hold. One from format 1 has no row here.
CREATE TABLE contents (
    video INTEGER PRIMARY KEY REFERENCES videos ON DELETE CASCADE,
    size INTEGER NOT NULL,
    digest BLOB -- of every byte, by blocks; NULL until all have been read
);
CREATE INDEX contents_by_digest ON contents (digest);

CREATE TABLE files (
    path BLOB PRIMARY KEY,
    size INTEGER NOT NULL,
    mtime_ns INTEGER NOT NULL,
    ctime_ns INTEGER NOT NULL,
    video INTEGER REFERENCES videos, -- NULL until the file has been read
    inode INTEGER, -- its low 63 bits, by which a move is told from a copy
    failure TEXT, -- why it could not be read
    sidecars TEXT NOT NULL DEFAULT '[]', -- the paths, sizes and dates of its subtitle files
    tries INTEGER NOT NULL DEFAULT 0, -- runs that have failed to read it
    sample BLOB, -- a hash of a small part of it, by which a chmod is told from an edit
    excluded INTEGER NOT NULL DEFAULT 0 -- it is there, but the last scan was told to pass it over
) WITHOUT ROWID;
CREATE INDEX files_by_video ON files (video);

-- Each version of an analysis that the library has results of, or is waiting for. Later versions have higher ids.
CREATE TABLE analyses (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    version TEXT NOT NULL, -- JSON: its number, and the parts of the recipe that it depends on
    output TEXT NOT NULL, -- key-frames, columns or lines
    required INTEGER NOT NULL, -- a video is pending without it
    UNIQUE (name, version)
);

-- How far each analysis has come with each video.
CREATE TABLE results (
    video INTEGER NOT NULL REFERENCES videos ON DELETE CASCADE,
    analysis INTEGER NOT NULL REFERENCES analyses ON DELETE CASCADE,
    done INTEGER NOT NULL DEFAULT 0,
    until REAL NOT NULL DEFAULT 0, -- if it is not done: the time in the video from which it goes on
    stand_in INTEGER NOT NULL DEFAULT 0, -- the later rows hold copies of the video's old results, and are searched too
    failure TEXT,
    tries INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (video, analysis)
) WITHOUT ROWID;
CREATE INDEX results_to_do ON results (analysis) WHERE NOT done;

CREATE TABLE columns (
    name TEXT NOT NULL,
    analysis INTEGER NOT NULL, -- the version that fills this file; 0 for those that come with the key-frames
    file TEXT NOT NULL,
    dtype TEXT NOT NULL,
    shape TEXT NOT NULL, -- of one row, as JSON
    blocked INTEGER NOT NULL,
    rows INTEGER NOT NULL, -- the file may be longer: what lies beyond was never committed
    PRIMARY KEY (name, analysis)
);

-- Files in spool/ that keep key-frames for the model.
CREATE TABLE spool (
    video INTEGER NOT NULL REFERENCES videos ON DELETE CASCADE,
    first INTEGER NOT NULL, -- counted from the video's first key-frame
    count INTEGER NOT NULL,
    pictures INTEGER NOT NULL, -- how many of them get an embedding of their own
    file TEXT,
    PRIMARY KEY (video, first)
);

CREATE TABLE lines (
    id INTEGER PRIMARY KEY,
    video INTEGER NOT NULL REFERENCES videos ON DELETE CASCADE,
    source TEXT NOT NULL, -- embedded, sidecar, speech, screen, chapter or title
    file BLOB REFERENCES files ON DELETE CASCADE, -- the video file that a sidecar lies beside
    start REAL NOT NULL,
    end REAL NOT NULL,
    text TEXT NOT NULL,
    word_times TEXT, -- JSON: [place in the text, time] for each word
    box TEXT -- JSON: left, top, right and bottom, from 0 to 1
);
CREATE INDEX lines_by_time ON lines (video, start);
CREATE INDEX lines_by_file ON lines (file);

-- The words that are said, on screen, and in titles, as spelling.py folds them.
-- `own` is the line with the same rowid, and `both` is that and the `next`, for phrases that run on.
CREATE VIRTUAL TABLE words USING fts5 (own, next, both, tokenize = "unicode61 categories 'L* N* M*'");
CREATE VIRTUAL TABLE written_words USING fts5 (own, next, both, tokenize = "unicode61 categories 'L* N* M*'");
CREATE VIRTUAL TABLE title_words USING fts5 (own, next, both, tokenize = "unicode61 categories 'L* N* M*'");
CREATE TRIGGER forget_words AFTER DELETE ON lines BEGIN
    DELETE FROM words WHERE rowid = old.id;
END;
CREATE TRIGGER forget_written_words AFTER DELETE ON lines WHEN old.source = 'screen' BEGIN
    DELETE FROM written_words WHERE rowid = old.id;
END;
CREATE TRIGGER forget_title_words AFTER DELETE ON lines WHEN old.source IN ('chapter', 'title') BEGIN
    DELETE FROM title_words WHERE rowid = old.id;
END;

-- Each word in `written_words`, also backwards, so that either half of it finds it.
CREATE TABLE spellings (word TEXT PRIMARY KEY, backwards TEXT NOT NULL) WITHOUT ROWID;
CREATE INDEX spellings_backwards ON spellings (backwards);

-- Other forms that an indexed word may be asked for by: "equation" for "equations".
CREATE TABLE word_forms (form TEXT NOT NULL, word TEXT NOT NULL, PRIMARY KEY (form, word)) WITHOUT ROWID;

-- What is removed from these two tables stays in them, so that it can be brought back. `removed` is 0, or the number
-- of the change that took it out, or -1 if the change that made it was undone.
CREATE TABLE baskets (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, removed INTEGER NOT NULL);

CREATE TABLE marks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    basket INTEGER NOT NULL, -- 0 for the scenes that were seen
    video INTEGER NOT NULL REFERENCES videos ON DELETE CASCADE,
    time REAL NOT NULL,
    start REAL NOT NULL,
    end REAL NOT NULL,
    note TEXT NOT NULL,
    place INTEGER NOT NULL, -- orders the basket
    hit_start REAL NOT NULL, -- of the hit that marked or unmarked it, which brings it back
    removed INTEGER NOT NULL
);
CREATE INDEX marks_by_basket ON marks (basket);
CREATE INDEX marks_by_video ON marks (video);

-- Only in the catalogue that holds a reader's own baskets, which no indexer tends: some key-frames of each mark.
CREATE TABLE marked_frames (
    video INTEGER NOT NULL REFERENCES videos ON DELETE CASCADE,
    time REAL NOT NULL,
    jpeg BLOB NOT NULL,
    PRIMARY KEY (video, time)
);
