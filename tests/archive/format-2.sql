-- A state as format 2 stored it. This file never changes.
PRAGMA application_id = 1852662128;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE aliases (
            page INTEGER NOT NULL, url TEXT NOT NULL, kind TEXT NOT NULL, position INTEGER NOT NULL,
            PRIMARY KEY (page, url)
        ) WITHOUT ROWID;
CREATE TABLE catalog (
            url TEXT NOT NULL UNIQUE,
            kind TEXT NOT NULL,
            title TEXT, published TEXT, image TEXT,
            fingerprint TEXT NOT NULL,
            length INTEGER,
            parent TEXT,
            is_closed INTEGER NOT NULL,
            members TEXT NOT NULL,
            in_sitemap INTEGER NOT NULL
        );
INSERT INTO "catalog" VALUES('https://news.example/','list',NULL,NULL,NULL,'',0,NULL,0,'/news/town-report-number-0
/news/town-report-number-1',1);
INSERT INTO "catalog" VALUES('https://news.example/news/town-report-number-0','article','Town report number 0','2019-01-01T09:00:00+00:00',NULL,'41e1a425b1b6c4fb',972,NULL,0,'',0);
INSERT INTO "catalog" VALUES('https://news.example/news/town-report-number-1','article','Town report number 1','2019-01-02T09:00:00+00:00',NULL,'73415c66ef376ec2',968,NULL,0,'',0);
CREATE TABLE evidence (page INTEGER PRIMARY KEY, json TEXT NOT NULL);
INSERT INTO "evidence" VALUES(4,'{"url":"https://news.example/","verdict":["listing","it is the home page",true],"title":"Larkfield Post","headlines":[["h1 like the title","Larkfield Post"]],"languages":[["html lang","en"]],"text_length":0,"fetched_at":"2027-01-01T01:48:29.103053Z","outline":{"texts":[["h1~46ca2","Larkfield Post",[]]],"link_slots":["a~8138f"],"leading_slots":["a~8138f"],"short_links":["b4ffa"]}}');
INSERT INTO "evidence" VALUES(5,'{"url":"https://news.example/news/town-report-number-0","verdict":[null,"schema.org data marks it as a news article",true],"title":"Town report number 0 | Larkfield Post","headlines":[["h1 like the title","Town report number 0"],["title","Town report number 0 | Larkfield Post"]],"dates":[["JSON-LD datePublished","2019-01-01T09:00:00+00:00"]],"languages":[["html lang","en"]],"fingerprint":"41e1a425b1b6c4fb","text_length":972,"fetched_at":"2027-01-01T01:48:29.179833Z","outline":{"texts":[["h1~f8441","Town report number 0",[]]],"link_slots":["a~cafea","a~7181b"],"leading_slots":["a~cafea"],"short_links":["4a3ee","05d42"],"home_links":["Home"]}}');
INSERT INTO "evidence" VALUES(6,'{"url":"https://news.example/news/town-report-number-1","verdict":[null,"schema.org data marks it as a news article",true],"title":"Town report number 1 | Larkfield Post","headlines":[["h1 like the title","Town report number 1"],["title","Town report number 1 | Larkfield Post"]],"dates":[["JSON-LD datePublished","2019-01-02T09:00:00+00:00"]],"languages":[["html lang","en"]],"fingerprint":"73415c66ef376ec2","text_length":968,"fetched_at":"2027-01-01T01:48:29.203423Z","outline":{"texts":[["h1~f8441","Town report number 1",[]]],"link_slots":["a~cafea","a~7181b"],"leading_slots":["a~cafea"],"short_links":["4a3ee","05d42"],"home_links":["Home"]}}');
CREATE TABLE inventory (
            url TEXT NOT NULL UNIQUE,
            headline TEXT, published TEXT, modified TEXT, language TEXT, image TEXT,
            fingerprint TEXT NOT NULL,
            alternates TEXT
        );
INSERT INTO "inventory" VALUES('https://news.example/news/town-report-number-1','Town report number 1','2019-01-02T09:00:00+00:00',NULL,'en',NULL,'73415c66ef376ec2',NULL);
INSERT INTO "inventory" VALUES('https://news.example/news/town-report-number-0','Town report number 0','2019-01-01T09:00:00+00:00',NULL,'en',NULL,'41e1a425b1b6c4fb',NULL);
CREATE TABLE links (page INTEGER PRIMARY KEY, targets TEXT NOT NULL);
INSERT INTO "links" VALUES(4,'[5,6]');
INSERT INTO "links" VALUES(5,'[7]');
INSERT INTO "links" VALUES(6,'[7]');
CREATE TABLE members (page INTEGER PRIMARY KEY, targets TEXT NOT NULL);
INSERT INTO "members" VALUES(4,'[5,6]');
CREATE TABLE mentions (page INTEGER PRIMARY KEY, json TEXT NOT NULL);
INSERT INTO "mentions" VALUES(5,'{"teasers":[["a~8138f","Read this story about the town","",false]]}');
INSERT INTO "mentions" VALUES(6,'{"teasers":[["a~8138f","Read this story about the town","",false]]}');
CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "notes" VALUES('site','"https://news.example/"');
INSERT INTO "notes" VALUES('unfinished','null');
INSERT INTO "notes" VALUES('fetched from','"https://news.example"');
INSERT INTO "notes" VALUES('reader','"b064fd2172de"');
INSERT INTO "notes" VALUES('explored','true');
INSERT INTO "notes" VALUES('publish.written sitemap\.xml|sitemap-(?:\d{4}-\d\d|undated|pages)(?:-\d+)?\.xml\.gz','{"address": "/srv/sitemaps", "names": ["sitemap-2019-01.xml.gz", "sitemap-pages.xml.gz", "sitemap.xml"]}');
INSERT INTO "notes" VALUES('shards','{"sitemap-2019-01.xml.gz": ["0dff158b055501da9d293406993a16be7a17f274166d50661d2301ba20e848b6", "2027-01-01T01:48:29.246782+00:00"], "sitemap-pages.xml.gz": ["c86bc892b98fcac51976fb194caa64ccb4c5140ec541f4c213ac9145cf6ce6ce", "2027-01-01T01:48:29.246782+00:00"]}');
INSERT INTO "notes" VALUES('origins','{"listed": "https://news.example", "fetched": "https://news.example"}');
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
INSERT INTO "pages" VALUES(2,'https://news.example/feed',NULL,0,1,'not-found','HTTP 404');
INSERT INTO "pages" VALUES(3,'https://news.example/rss.xml',NULL,0,1,'not-found','HTTP 404');
INSERT INTO "pages" VALUES(4,'https://news.example/',NULL,1,0,'listing','it is the home page');
INSERT INTO "pages" VALUES(5,'https://news.example/news/town-report-number-0',4,3,0,'ready','');
INSERT INTO "pages" VALUES(6,'https://news.example/news/town-report-number-1',4,3,0,'ready','');
INSERT INTO "pages" VALUES(7,'https://news.example/gone',5,3,1,'not-found','HTTP 404');
CREATE TABLE readings (
            page INTEGER PRIMARY KEY,
            story TEXT NOT NULL,
            canonical TEXT,
            noindex TEXT NOT NULL,  -- The rule that forbids indexing, or nothing.
            headline TEXT, published TEXT, modified TEXT, language TEXT, image TEXT,
            fingerprint TEXT NOT NULL,
            alternates TEXT
        );
INSERT INTO "readings" VALUES(5,'9e28c0bba2c086dedc2f',NULL,'','Town report number 0','2019-01-01T09:00:00+00:00',NULL,'en',NULL,'41e1a425b1b6c4fb',NULL);
INSERT INTO "readings" VALUES(6,'9d008f118cc35e61e0ba',NULL,'','Town report number 1','2019-01-02T09:00:00+00:00',NULL,'en',NULL,'73415c66ef376ec2',NULL);
CREATE TABLE tallies (
            topic TEXT NOT NULL, form TEXT NOT NULL, count INTEGER NOT NULL, PRIMARY KEY (topic, form)
        ) WITHOUT ROWID;
INSERT INTO "tallies" VALUES('barren','/w',4);
INSERT INTO "tallies" VALUES('day','2019-01-01',1);
INSERT INTO "tallies" VALUES('day','2019-01-02',1);
INSERT INTO "tallies" VALUES('more than copies','/w',1);
INSERT INTO "tallies" VALUES('others','/',1);
INSERT INTO "tallies" VALUES('others','/w',4);
INSERT INTO "tallies" VALUES('stories','/w/S',2);
CREATE TABLE verdicts (page INTEGER PRIMARY KEY, reason TEXT NOT NULL, detail TEXT NOT NULL);
INSERT INTO "verdicts" VALUES(5,'listed','');
INSERT INTO "verdicts" VALUES(6,'listed','');
CREATE INDEX queue ON pages (priority, id) WHERE reason IS NULL;
CREATE INDEX traps ON pages (found_on) WHERE reason = 'trap';
CREATE INDEX redirects ON pages (detail) WHERE reason = 'redirect';
CREATE INDEX stories ON readings (story);
CREATE INDEX by_date ON inventory (published, url)
        ;
COMMIT;
