-- A state as format 1 stored it. This file never changes.
PRAGMA application_id = 1852662128;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE listings (
            url TEXT PRIMARY KEY, headline TEXT NOT NULL, published TEXT NOT NULL, counts_from TEXT NOT NULL,
            language TEXT NOT NULL, image TEXT, sources TEXT NOT NULL, listed_at TEXT NOT NULL, left_at TEXT
        );
INSERT INTO "listings" VALUES('https://news.example/a/1','Mill reopens','2030-03-10T09:00:00+00:00','2030-03-10T09:00:00+00:00','en','https://news.example/media/mill.jpg','{"headline": "h1 like the title", "language": "html lang", "image": "JSON-LD image", "article": "schema.org data marks it as a news article", "published": "JSON-LD datePublished"}','2030-03-10T12:00:00.208973+00:00',NULL);
INSERT INTO "listings" VALUES('https://news.example/a/2','Ferry returns','2030-03-09T18:05:00+01:00','2030-03-09T17:05:00+00:00','en',NULL,'{"headline": "h1 like the title", "language": "langdetect", "article": "it has a text of its own and a date", "published": "byline"}','2030-03-10T12:00:00.208973+00:00',NULL);
CREATE TABLE lists (
            url TEXT PRIMARY KEY, kind TEXT NOT NULL, etag TEXT, last_modified TEXT,
            read_at TEXT NOT NULL, walked_at TEXT, led_at TEXT,
            depth INTEGER, regular INTEGER NOT NULL, links TEXT
        );
INSERT INTO "lists" VALUES('https://news.example/rss','feed','"a368ce7872a2c8c4"',NULL,'2030-03-10T12:00:00.016194+00:00','2030-03-10T12:00:00.016194+00:00','2030-03-10T12:00:00.016194+00:00',1,1,'5714cab1');
INSERT INTO "lists" VALUES('https://news.example/','front','"0e25069eec58a507"',NULL,'2030-03-10T12:00:00.016194+00:00','2030-03-10T12:00:00.016194+00:00','2030-03-10T12:00:00.016194+00:00',0,1,'5714cab1 ce1d9b0b b91aab9d 277e3e3e');
CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "notes" VALUES('site','"https://news.example/"');
INSERT INTO "notes" VALUES('reading','["https://news.example", "60b4b596d014"]');
INSERT INTO "notes" VALUES('barren places','{"feed 0": -120, "ul.<body.<html. headline /w/N 0": -120}');
INSERT INTO "notes" VALUES('surveyed_at','"2030-03-10T12:00:00.016194+00:00"');
INSERT INTO "notes" VALUES('profile','"{\"name\":\"Larkfield Post\",\"language\":\"en\",\"affixes\":[\"Larkfield Post\"],\"zones\":[\"Africa/El_Aaiun\",\"Africa/Tunis\",\"Europe/Zurich\"]}"');
INSERT INTO "notes" VALUES('robots','""');
INSERT INTO "notes" VALUES('name','"Larkfield Post"');
INSERT INTO "notes" VALUES('out','"/srv/sitemaps"');
INSERT INTO "notes" VALUES('layout','{}');
INSERT INTO "notes" VALUES('publish.written \Anews-sitemap(?:-[1-9][0-9]*)?\.xml\Z','{"address": "/srv/sitemaps", "names": ["news-sitemap.xml"]}');
INSERT INTO "notes" VALUES('notify.announced','"882c71a651be312c"');
CREATE TABLE pages (
            url TEXT PRIMARY KEY, reason TEXT NOT NULL, detail TEXT NOT NULL, via TEXT,
            first_seen TEXT NOT NULL, last_seen TEXT NOT NULL, expected INTEGER NOT NULL,
            fetched_at TEXT, read_with TEXT, etag TEXT, last_modified TEXT,
            failures INTEGER NOT NULL, trouble TEXT NOT NULL, due_at TEXT,
            feed_time TEXT, headline TEXT, fingerprint TEXT, canonical TEXT, published TEXT,
            redated INTEGER NOT NULL, counts_from TEXT, evidence TEXT
        );
INSERT INTO "pages" VALUES('https://news.example/','listing','it is the home page',NULL,'2030-03-10T12:00:00.016194+00:00','2030-03-10T12:00:00.016194+00:00',0,'2030-03-10T12:00:00.070362+00:00','60b4b596d014','"0e25069eec58a507"',NULL,0,'',NULL,NULL,NULL,'',NULL,NULL,0,NULL,'{"url":"https://news.example/","verdict":["listing","it is the home page"],"title":"Larkfield Post","names":[["og:site_name","Larkfield Post"]],"headlines":[["title","Larkfield Post"]],"languages":[["html lang","en"]]}');
INSERT INTO "pages" VALUES('https://news.example/rss','feed','','https://news.example/','2030-03-10T12:00:00.016194+00:00','2030-03-10T12:00:00.016194+00:00',0,'2030-03-10T12:00:00.106776+00:00','60b4b596d014','"a368ce7872a2c8c4"',NULL,0,'',NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "pages" VALUES('https://news.example/a/4','not-found','HTTP 404','https://news.example/','2030-03-10T12:00:00.016194+00:00','2030-03-10T12:00:00.016194+00:00',0,'2030-03-10T12:00:00.140217+00:00','60b4b596d014',NULL,NULL,0,'','2030-03-10T12:04:00.140217+00:00',NULL,NULL,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "pages" VALUES('https://news.example/sitemap.xml','not-found','HTTP 404',NULL,'2030-03-10T12:00:00.016194+00:00','2030-03-10T12:00:00.016194+00:00',0,'2030-03-10T12:00:00.182354+00:00','60b4b596d014',NULL,NULL,0,'','2030-03-10T12:04:00.182354+00:00',NULL,NULL,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "pages" VALUES('https://news.example/a/3','too-old','published 2030-03-01T12:00:00+00:00','https://news.example/','2030-03-10T12:00:00.016194+00:00','2030-03-10T12:00:00.016194+00:00',0,'2030-03-10T12:00:00.138331+00:00','60b4b596d014','"6f00b326c96bccc3"',NULL,0,'',NULL,NULL,'Long ago','81e41a4acfbb716e',NULL,'2030-03-01T12:00:00+00:00',0,'2030-03-01T12:00:00+00:00','{"url":"https://news.example/a/3","verdict":[null,"schema.org data marks it as a news article"],"title":"Long ago | Larkfield Post","names":[["JSON-LD publisher","Larkfield Post"]],"headlines":[["h1 like the title","Long ago"],["title","Long ago | Larkfield Post"]],"dates":[["JSON-LD datePublished","2030-03-01T12:00:00+00:00"]],"languages":[["html lang","en"]],"fingerprint":"81e41a4acfbb716e"}');
INSERT INTO "pages" VALUES('https://news.example/a/1','listed','','https://news.example/','2030-03-10T12:00:00.016194+00:00','2030-03-10T12:00:00.016194+00:00',0,'2030-03-10T12:00:00.120688+00:00','60b4b596d014','"2b9d63587a0d24f3"',NULL,0,'','2030-03-10T13:30:00.181032+00:00','2030-03-10T09:00:00+00:00','Mill reopens','45ded4f4db85871a',NULL,'2030-03-10T09:00:00+00:00',0,'2030-03-10T09:00:00+00:00','{"url":"https://news.example/a/1","verdict":[null,"schema.org data marks it as a news article"],"title":"Mill reopens | Larkfield Post","names":[["JSON-LD publisher","Larkfield Post"]],"headlines":[["h1 like the title","Mill reopens"],["title","Mill reopens | Larkfield Post"]],"dates":[["JSON-LD datePublished","2030-03-10T09:00:00+00:00"]],"languages":[["html lang","en"]],"images":[["JSON-LD image","https://news.example/media/mill.jpg"]],"fingerprint":"45ded4f4db85871a"}');
INSERT INTO "pages" VALUES('https://news.example/a/2','listed','','https://news.example/','2030-03-10T12:00:00.016194+00:00','2030-03-10T12:00:00.016194+00:00',0,'2030-03-10T12:00:00.137200+00:00','60b4b596d014','"4839e3b5f6f38ab5"',NULL,0,'','2030-03-10T14:45:00.137200+00:00',NULL,'Ferry returns','a2d4fe485add6ba1',NULL,'2030-03-09T18:05:00+01:00',0,'2030-03-09T17:05:00+00:00','{"url":"https://news.example/a/2","verdict":["no-date","it has a text of its own"],"title":"Ferry returns | Larkfield Post","headlines":[["h1 like the title","Ferry returns"],["title","Ferry returns | Larkfield Post"]],"dates":[["byline","2030-03-09T18:05:00+01:00"]],"languages":[["langdetect","en"]],"fingerprint":"a2d4fe485add6ba1","otherwise":{"verdict":["no-date","it has a text of its own"],"headlines":[["title","Ferry returns | Larkfield Post"]],"dates":[["byline","2030-03-09T18:05:00+01:00"]],"languages":[["langdetect","en"]],"fingerprint":"6103f6fb759667db"}}');
CREATE TABLE runs (id INTEGER PRIMARY KEY, started TEXT NOT NULL, outcome TEXT NOT NULL);
INSERT INTO "runs" VALUES(1,'2030-03-10T12:00:00.016194+00:00','{"site": "https://news.example/", "started": "2030-03-10T12:00:00.016194+00:00", "finished": "2030-03-10T12:00:00.215631+00:00", "requests": 8, "listed": 2, "new": 2, "expired": 0, "removed": 0, "left_out": {"not-found": 2, "listing": 1, "too-old": 1}, "published": true, "files_changed": ["news-sitemap.xml"], "sitemap_url": "https://news.example/news-sitemap.xml", "problems": []}');
COMMIT;
