-- A state as format 2 stored it. This file never changes.
PRAGMA application_id = 1852662128;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE "entries" (
            url TEXT PRIMARY KEY, headline TEXT NOT NULL, published TEXT NOT NULL, counts_from TEXT NOT NULL,
            language TEXT NOT NULL, image TEXT, sources TEXT NOT NULL, listed_at TEXT NOT NULL, left_at TEXT
        , modified TEXT, name TEXT, tags TEXT NOT NULL DEFAULT '{}');
INSERT INTO "entries" VALUES('https://news.example/a/1','Mill reopens','2030-03-10T09:00:00+00:00','2030-03-10T09:00:00+00:00','en','https://news.example/media/mill.jpg','{"headline": "h1 like the title", "language": "html lang", "image": "JSON-LD image", "article": "schema.org data marks it as a news article", "published": "JSON-LD datePublished"}','2030-03-10T12:00:00+00:00',NULL,NULL,NULL,'{}');
INSERT INTO "entries" VALUES('https://news.example/a/2','Ferry returns','2030-03-09T18:05:00+01:00','2030-03-09T17:05:00+00:00','en',NULL,'{"headline": "h1 like the title", "language": "langdetect", "article": "it has a text of its own and a date", "published": "byline"}','2030-03-10T12:00:00+00:00',NULL,NULL,NULL,'{}');
CREATE TABLE lists (
            url TEXT PRIMARY KEY, kind TEXT NOT NULL, etag TEXT, last_modified TEXT,
            read_at TEXT NOT NULL, completed_at TEXT, found_news_at TEXT,
            depth INTEGER, regular INTEGER NOT NULL, links TEXT
        , has_stories INTEGER NOT NULL DEFAULT 1, is_covered INTEGER NOT NULL DEFAULT 0, missed_at TEXT);
INSERT INTO "lists" VALUES('https://news.example/rss','feed','"0e21eef5460d8410"',NULL,'2030-03-10T12:00:00+00:00','2030-03-10T12:00:00+00:00','2030-03-10T12:00:00+00:00',1,1,'7cbac339 |',1,1,NULL);
INSERT INTO "lists" VALUES('https://news.example/','page','"0e25069eec58a507"',NULL,'2030-03-10T12:00:00+00:00','2030-03-10T12:00:00+00:00','2030-03-10T12:00:00+00:00',0,1,'7cbac339 e5b39283 92b4a215 0cd037b6 |',1,1,NULL);
CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "notes" VALUES('site','"https://news.example/"');
INSERT INTO "notes" VALUES('clock offset','0.0');
INSERT INTO "notes" VALUES('surveyed_at','"2030-03-10T12:00:00Z"');
INSERT INTO "notes" VALUES('reading','["https://news.example", "926153e49563"]');
INSERT INTO "notes" VALUES('folder','["/", ""]');
INSERT INTO "notes" VALUES('profile','"{\"name\":\"Larkfield Post\",\"language\":\"en\",\"affixes\":[\"Larkfield Post\"],\"zones\":[\"Africa/El_Aaiun\",\"Africa/Tunis\",\"Europe/Zurich\"],\"model\":{\"menu\":{\"slots\":[\"a~8138f\"]}}}"');
INSERT INTO "notes" VALUES('robots','""');
INSERT INTO "notes" VALUES('robots read at','"2030-03-10T12:00:00Z"');
INSERT INTO "notes" VALUES('sitemaps read at','"2030-03-10T12:00:00Z"');
INSERT INTO "notes" VALUES('sampled at','"2030-03-10T12:00:00Z"');
INSERT INTO "notes" VALUES('barren places','{"feed 0": -120, "ul.<body.<html. headline /w/N 0": -120}');
INSERT INTO "notes" VALUES('lists that are too large','[]');
INSERT INTO "notes" VALUES('lists current at','"2030-03-10T12:00:00Z"');
INSERT INTO "notes" VALUES('app templates','[]');
INSERT INTO "notes" VALUES('name','"Larkfield Post"');
INSERT INTO "notes" VALUES('layout','{}');
INSERT INTO "notes" VALUES('out','"/srv/sitemaps"');
INSERT INTO "notes" VALUES('publish.written \Anews-sitemap(?:-[1-9][0-9]*)?\.xml\Z','{"address": "/srv/sitemaps", "names": ["news-sitemap.xml"]}');
INSERT INTO "notes" VALUES('unannounced','[]');
INSERT INTO "notes" VALUES('notify.announced','"51bd4290c4927818"');
INSERT INTO "notes" VALUES('habit','{"newest": "2030-03-10T09:00:00Z", "longest_pause": null, "learned_at": "2030-03-10T12:00:00Z"}');
INSERT INTO "notes" VALUES('pruned at','"2030-03-10T12:00:00Z"');
CREATE TABLE pages (
            url TEXT PRIMARY KEY, reason TEXT NOT NULL, detail TEXT NOT NULL, via TEXT,
            first_seen TEXT NOT NULL, last_seen TEXT NOT NULL, expected INTEGER NOT NULL,
            fetched_at TEXT, read_with TEXT, etag TEXT, last_modified TEXT,
            failures INTEGER NOT NULL, last_error TEXT NOT NULL, due_at TEXT,
            mentions TEXT, headline TEXT, fingerprint TEXT, canonical TEXT, published TEXT,
            redated INTEGER NOT NULL, counts_from TEXT, evidence TEXT
        );
INSERT INTO "pages" VALUES('https://news.example/rss','feed','','https://news.example/','2030-03-10T12:00:00+00:00','2030-03-10T12:00:00+00:00',0,'2030-03-10T12:00:00+00:00','926153e49563','"0e21eef5460d8410"',NULL,0,'',NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "pages" VALUES('https://news.example/','listing','it is the home page',NULL,'2030-03-10T12:00:00+00:00','2030-03-10T12:00:00+00:00',0,'2030-03-10T12:00:00+00:00','926153e49563','"0e25069eec58a507"',NULL,0,'',NULL,NULL,NULL,'',NULL,NULL,0,NULL,'{"url":"https://news.example/","verdict":["listing","it is the home page",true],"title":"Larkfield Post","names":[["og:site_name","Larkfield Post"]],"headlines":[["title","Larkfield Post"]],"languages":[["html lang","en"]],"text_length":0,"fetched_at":"2030-03-10T12:00:00Z","outline":{"link_slots":["a~8138f"],"leading_slots":["a~8138f"],"short_links":["993f4","ea362","7f2d8","0c24e"]}}');
INSERT INTO "pages" VALUES('https://news.example/a/4','not-found','HTTP 404','https://news.example/','2030-03-10T12:00:00+00:00','2030-03-10T12:00:00+00:00',0,'2030-03-10T12:00:00+00:00','926153e49563',NULL,NULL,0,'','2030-03-10T12:04:00+00:00','{"teasers":[["a~8138f","Read the whole of story number 3","",false]]}',NULL,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "pages" VALUES('https://news.example/sitemap.xml','not-found','HTTP 404',NULL,'2030-03-10T12:00:00+00:00','2030-03-10T12:00:00+00:00',0,'2030-03-10T12:00:00+00:00','926153e49563',NULL,NULL,0,'','2030-03-10T12:04:00+00:00',NULL,NULL,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "pages" VALUES('https://news.example/a/3','too-old','published 2030-03-01T12:00:00+00:00','https://news.example/','2030-03-10T12:00:00+00:00','2030-03-10T12:00:00+00:00',0,'2030-03-10T12:00:00+00:00','926153e49563','"6f00b326c96bccc3"',NULL,0,'',NULL,'{"teasers":[["a~8138f","Read the whole of story number 2","",false]]}','Long ago','81e41a4acfbb716e',NULL,'2030-03-01T12:00:00+00:00',0,'2030-03-01T12:00:00+00:00','{"url":"https://news.example/a/3","verdict":[null,"schema.org data marks it as a news article",true],"title":"Long ago | Larkfield Post","names":[["JSON-LD publisher","Larkfield Post"]],"headlines":[["h1 like the title","Long ago"],["title","Long ago | Larkfield Post"]],"dates":[["JSON-LD datePublished","2030-03-01T12:00:00+00:00"]],"languages":[["html lang","en"]],"fingerprint":"81e41a4acfbb716e","text_length":734,"fetched_at":"2030-03-10T12:00:00Z","outline":{"texts":[["h1~f8441","Long ago",[]]]}}');
INSERT INTO "pages" VALUES('https://news.example/a/1','listed','','https://news.example/','2030-03-10T12:00:00+00:00','2030-03-10T12:00:00+00:00',0,'2030-03-10T12:00:00+00:00','926153e49563','"2df70989c605b8f1"',NULL,0,'','2030-03-10T13:30:00+00:00','{"feed_time":"2030-03-10T09:00:00Z","feed_titles":["x"],"teasers":[["a~8138f","Read the whole of story number 0","",false]]}','Mill reopens','45ded4f4db85871a',NULL,'2030-03-10T09:00:00+00:00',0,'2030-03-10T09:00:00+00:00','{"url":"https://news.example/a/1","verdict":[null,"schema.org data marks it as a news article",true],"title":"Mill reopens | Larkfield Post","names":[["JSON-LD publisher","Larkfield Post"]],"headlines":[["h1 like the title","Mill reopens"],["title","Mill reopens | Larkfield Post"]],"dates":[["JSON-LD datePublished","2030-03-10T09:00:00+00:00"]],"languages":[["html lang","en"]],"images":[["JSON-LD image","https://news.example/media/mill.jpg"]],"fingerprint":"45ded4f4db85871a","text_length":730,"fetched_at":"2030-03-10T12:00:00Z","outline":{"texts":[["h1~f8441","Mill reopens",[]]]}}');
INSERT INTO "pages" VALUES('https://news.example/a/2','listed','','https://news.example/','2030-03-10T12:00:00+00:00','2030-03-10T12:00:00+00:00',0,'2030-03-10T12:00:00+00:00','926153e49563','"833e674ac9103d79"',NULL,0,'','2030-03-10T14:45:00+00:00','{"teasers":[["a~8138f","Read the whole of story number 1","",false]]}','Ferry returns','a2d4fe485add6ba1',NULL,'2030-03-09T18:05:00+01:00',0,'2030-03-09T17:05:00+00:00','{"url":"https://news.example/a/2","verdict":["no-date","it has a text of its own",false],"title":"Ferry returns | Larkfield Post","headlines":[["h1 like the title","Ferry returns"],["title","Ferry returns | Larkfield Post"]],"dates":[["byline","2030-03-09T18:05:00+01:00"]],"languages":[["langdetect","en"]],"fingerprint":"a2d4fe485add6ba1","text_length":738,"fetched_at":"2030-03-10T12:00:00Z","outline":{"texts":[["h1~12cf5","Ferry returns",[]]],"dates":{"p~934c8":"2030-03-09T18:05:00+01:00"},"times":["6:05"]}}');
CREATE TABLE runs (id INTEGER PRIMARY KEY, started TEXT NOT NULL, result TEXT NOT NULL);
INSERT INTO "runs" VALUES(1,'2030-03-10T12:00:00+00:00','{"site": "https://news.example/", "started": "2030-03-10T12:00:00+00:00", "finished": "2030-03-10T12:00:00+00:00", "requests": 8, "listed": 2, "new": 2, "expired": 0, "removed": 0, "left_out": {"not-found": 2, "listing": 1, "too-old": 1}, "published": true, "files_changed": ["news-sitemap.xml"], "sitemap_url": "https://news.example/news-sitemap.xml", "problems": [], "exit_status": 0}');
CREATE INDEX by_time ON pages (counts_from) WHERE counts_from IS NOT NULL;
CREATE INDEX by_arrival ON pages (first_seen);
CREATE INDEX by_reading ON pages (fetched_at) WHERE evidence IS NOT NULL;
CREATE INDEX by_reason ON pages (reason);
CREATE INDEX by_text ON pages (fingerprint) WHERE fingerprint IS NOT NULL;
CREATE INDEX failing ON pages (failures) WHERE failures > 0;
CREATE INDEX by_departure ON entries (left_at, counts_from)
        ;
COMMIT;
