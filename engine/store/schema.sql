-- Paths are BLOBs, since file names need not be UTF-8. Times are seconds, as a player shows them.

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL); -- values are JSON

CREATE TABLE columns (
    name TEXT PRIMARY KEY,
    file TEXT NOT NULL,
    dtype TEXT NOT NULL,
    shape TEXT NOT NULL, -- of one row, as JSON
    blocked INTEGER NOT NULL,
    rows INTEGER NOT NULL -- the file may be longer: what lies beyond was never committed
);

CREATE TABLE roots (path BLOB PRIMARY KEY);

-- The symlinks that scans have followed. Files are known by their real paths.
CREATE TABLE links (path BLOB PRIMARY KEY, target BLOB NOT NULL);

-- A video is its content. Its key-frames are consecutive rows of the columns.
CREATE TABLE videos (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    fingerprint BLOB NOT NULL UNIQUE,
    recorded TEXT, -- ISO date
    duration REAL NOT NULL DEFAULT 0,
    first_row INTEGER NOT NULL DEFAULT 0,
    key_frames INTEGER NOT NULL DEFAULT 0,
    spans_done INTEGER NOT NULL DEFAULT 0,
    decoded INTEGER NOT NULL DEFAULT 0,
    damage TEXT,
    transcribed INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE files (
    path BLOB PRIMARY KEY,
    size INTEGER NOT NULL,
    mtime_ns INTEGER NOT NULL,
    ctime_ns INTEGER NOT NULL,
    video INTEGER REFERENCES videos, -- NULL until the file has been read, and if it is unreadable
    inode INTEGER, -- its low 63 bits, by which a move is told from a copy
    failure TEXT,
    sidecars TEXT NOT NULL DEFAULT '[]' -- the names, sizes and dates of the subtitle files last read
) WITHOUT ROWID;
CREATE INDEX files_by_video ON files (video);

-- Key-frames that wait for the model.
CREATE TABLE spool (
    video INTEGER NOT NULL REFERENCES videos ON DELETE CASCADE,
    first INTEGER NOT NULL, -- counted from the video's first key-frame
    count INTEGER NOT NULL,
    pictures INTEGER NOT NULL, -- how many of them need an embedding of their own
    file TEXT, -- in spool/; without one, the model is shown the thumbnails
    PRIMARY KEY (video, first)
);

CREATE TABLE lines (
    id INTEGER PRIMARY KEY,
    video INTEGER NOT NULL REFERENCES videos ON DELETE CASCADE,
    source TEXT NOT NULL, -- embedded, sidecar or speech
    file BLOB REFERENCES files ON DELETE CASCADE, -- the video file that a sidecar lies beside
    start REAL NOT NULL,
    end REAL NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX lines_by_time ON lines (video, start);
CREATE INDEX lines_by_file ON lines (file);

-- `own` is the line with the same rowid, and `both` is that and the `next`, for phrases that run on.
CREATE VIRTUAL TABLE words USING fts5 (own, next, both, tokenize = "unicode61 categories 'L* N* M*'");
CREATE TRIGGER forget_words AFTER DELETE ON lines BEGIN
    DELETE FROM words WHERE rowid = old.id;
END;

CREATE TABLE marks (
    kind TEXT NOT NULL, -- basket or seen
    video INTEGER NOT NULL REFERENCES videos ON DELETE CASCADE,
    time REAL NOT NULL,
    start REAL NOT NULL,
    end REAL NOT NULL,
    UNIQUE (kind, video, time)
);
