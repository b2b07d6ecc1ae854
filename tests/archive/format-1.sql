-- An archive in format 1. Every later version must read it, so this file never changes.
PRAGMA application_id = 1852662128;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE evidence (page INTEGER PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE inventory (
            url TEXT NOT NULL UNIQUE,
            headline TEXT, published TEXT, modified TEXT, language TEXT, image TEXT,
            fingerprint TEXT NOT NULL,
            alternates TEXT
        );
INSERT INTO "inventory" VALUES('https://news.example/news/town-report-number-0','Town report number 0','2019-01-01T09:00:00+00:00',NULL,'en',NULL,'41e1a425b1b6c4fb',NULL);
INSERT INTO "inventory" VALUES('https://news.example/news/town-report-number-1','Town report number 1','2019-01-02T09:00:00+00:00',NULL,'en',NULL,'73415c66ef376ec2',NULL);
CREATE TABLE links (page INTEGER PRIMARY KEY, targets TEXT NOT NULL);
INSERT INTO "links" VALUES(2,'[4,3]');
INSERT INTO "links" VALUES(3,'[5]');
INSERT INTO "links" VALUES(4,'[5]');
CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "notes" VALUES('site','"https://news.example/"');
INSERT INTO "notes" VALUES('fetched from','"https://news.example"');
INSERT INTO "notes" VALUES('reader','"d4c9f521187deeebcc8e54c2c0e46d4207f67cb6c913b7a3e2d19cbbc48cc736"');
INSERT INTO "notes" VALUES('place in file','null');
INSERT INTO "notes" VALUES('explored','true');
INSERT INTO "notes" VALUES('origins','{"listed": "https://news.example", "fetched": "https://news.example"}');
INSERT INTO "notes" VALUES('publish.written sitemap\.xml|sitemap-(?:\d{4}-\d\d|undated)(?:-\d+)?\.xml\.gz','{"address": "/srv/sitemaps", "names": ["sitemap-2019-01.xml.gz", "sitemap.xml"]}');
INSERT INTO "notes" VALUES('shards','{"sitemap-2019-01.xml.gz": ["74909e51cfffeb85d16ba1e209a70d3424b0798d4bc455269b5869561cd8476a", "2026-12-31T06:36:47.259548+00:00"]}');
CREATE TABLE pages (
            id INTEGER PRIMARY KEY,
            url TEXT NOT NULL UNIQUE,
            found_on INTEGER,  -- The first page that named it.
            priority INTEGER NOT NULL,  -- Low goes first.
            depth INTEGER NOT NULL DEFAULT 0,  -- How far it lies behind the last page that led to an article.
            reason TEXT,
            detail TEXT NOT NULL DEFAULT ''
        );
INSERT INTO "pages" VALUES(1,'https://news.example/sitemap.xml',NULL,0,1,'not-found','HTTP 404');
INSERT INTO "pages" VALUES(2,'https://news.example/',NULL,1,0,'listing','it is the home page');
INSERT INTO "pages" VALUES(3,'https://news.example/news/town-report-number-0',2,3,0,'ready','');
INSERT INTO "pages" VALUES(4,'https://news.example/news/town-report-number-1',2,3,0,'ready','');
INSERT INTO "pages" VALUES(5,'https://news.example/gone',3,3,1,'not-found','HTTP 404');
CREATE TABLE readings (
            page INTEGER PRIMARY KEY,
            story TEXT NOT NULL,
            canonical TEXT,
            noindex TEXT NOT NULL,  -- The rule that forbids indexing, or nothing.
            headline TEXT, published TEXT, modified TEXT, language TEXT, image TEXT,
            fingerprint TEXT NOT NULL,
            alternates TEXT
        );
INSERT INTO "readings" VALUES(3,'9e28c0bba2c086dedc2f',NULL,'','Town report number 0','2019-01-01T09:00:00+00:00',NULL,'en',NULL,'41e1a425b1b6c4fb',NULL);
INSERT INTO "readings" VALUES(4,'9d008f118cc35e61e0ba',NULL,'','Town report number 1','2019-01-02T09:00:00+00:00',NULL,'en',NULL,'73415c66ef376ec2',NULL);
CREATE TABLE tallies (
            topic TEXT NOT NULL, form TEXT NOT NULL, count INTEGER NOT NULL, PRIMARY KEY (topic, form)
        ) WITHOUT ROWID;
INSERT INTO "tallies" VALUES('barren','/w',2);
INSERT INTO "tallies" VALUES('more than copies','/w',1);
INSERT INTO "tallies" VALUES('others','/',1);
INSERT INTO "tallies" VALUES('others','/w',2);
INSERT INTO "tallies" VALUES('stories','/w/S',2);
CREATE TABLE verdicts (page INTEGER PRIMARY KEY, reason TEXT NOT NULL, detail TEXT NOT NULL);
INSERT INTO "verdicts" VALUES(3,'listed','');
INSERT INTO "verdicts" VALUES(4,'listed','');
CREATE INDEX queue ON pages (priority, id) WHERE reason IS NULL;
CREATE INDEX traps ON pages (found_on) WHERE reason = 'trap';
CREATE INDEX redirects ON pages (detail) WHERE reason = 'redirect';
CREATE INDEX stories ON readings (story);
CREATE INDEX by_date ON inventory (published, url)
        ;
COMMIT;
