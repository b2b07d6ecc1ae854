import pytest

from newsmap_pipelines.languages import google_code
from tests.extract.pages import html, meta, news_article, read

TEXTS = {
    "en": "The council decided on Friday that the old bridge will be closed for repairs, and that a "
    "ferry is to carry people over the river until the work has been done in the autumn.",
    "de": "Der Gemeinderat hat am Freitag beschlossen, dass die alte Brücke für die Reparatur "
    "gesperrt wird und eine Fähre die Menschen bis zum Herbst über den Fluss bringen soll.",
    "es": "El ayuntamiento decidió el viernes que el viejo puente se cerrará por obras y que un barco"
    " llevará a los vecinos al otro lado del río hasta que terminen los trabajos en otoño.",
    "fr": "Le conseil municipal a décidé vendredi que le vieux pont serait fermé pour des travaux et "
    "qu'un bac transporterait les habitants sur l'autre rive jusqu'à la fin de l'automne.",
    "sr": "Градско веће је у петак одлучило да ће стари мост бити затворен због поправке и да ће "
    "скела превозити грађане преко реке све док се радови не заврше на јесен, речено је међу "
    "новинарима.",
    "ru": "Городской совет в пятницу решил, что старый мост будет закрыт на ремонт, а паром будет "
    "перевозить жителей через реку до тех пор, пока работы не закончатся этой осенью.",
    "ms": "Majlis perbandaran berkata jambatan lama itu akan ditutup kerana kerja pembaikan, dan feri"
    " akan membawa penduduk daripada seberang sungai sehingga kerja itu siap, kata beliau.",
    "eu": "Udalak ostiralean erabaki du zubi zaharra itxi egingo dela konponketak egiteko, eta ontzi "
    "batek eramango ditu herritarrak ibaiaren beste aldera, baina ez da doakoa izango.",
    "hy": "Քաղաքային խորհուրդը ուրբաթ օրը որոշեց, որ հին կամուրջը կփակվի վերանորոգման համար, իսկ "
    "լաստանավը մարդկանց կտեղափոխի գետի մյուս ափ մինչև աշնան վերջը, հայտնեց քաղաքապետը։",
    "ja": "市議会は金曜日、古い橋を修理のために閉鎖し、工事が終わる秋までフェリ"
    "ーで住民を対岸へ運ぶことを決めた。市長は記者会見で理解を求めた。",
    "zh-cn": "市议会星期五决定，这座旧桥将关闭维修，在工程于秋天完成之前，渡轮会把"
    "居民们送过河。市长说，这个决定对经济发展来说是必要的。",
    "zh-tw": "市議會星期五決定，這座舊橋將關閉維修，在工程於秋天完成之前，渡輪會把"
    "居民們送過河。市長說，這個決定對經濟發展來說是必要的。",
}


def language(text, declared, head="", **settings):
    return read(html(news_article() + head, f"<p>{text}</p>", declared), **settings).language


@pytest.mark.parametrize("code", TEXTS)
@pytest.mark.parametrize("declared", ["own", "", "en-US"])
def test_the_text_decides_where_the_template_is_silent_or_wrong(code, declared):
    assert language(TEXTS[code], code if declared == "own" else declared) == code


@pytest.mark.parametrize(("declared", "text"), [("gl", "es"), ("lb", "de"), ("be", "ru"), ("id", "ms")])
def test_a_declaration_that_cannot_be_judged_stands(declared, text):
    assert language(TEXTS[text], declared) == declared


def test_english_under_another_declaration_is_caught():
    assert language(TEXTS["en"], "de") == "en"


@pytest.mark.parametrize(
    "headline", ["HARBOUR TOLL TO RISE IN MAY", "Oil prices fall", "Biden visits Berlin"]
)
def test_a_headline_never_overrules_the_declaration(headline):
    page = html(news_article(headline=headline), f"<h1>{headline}</h1>")
    assert {read(page).language for _ in range(50)} == {"en"}


def test_detection_gives_one_result():
    assert len({language(TEXTS["es"][:60] + TEXTS["fr"][:60], "") for _ in range(20)}) == 1


def test_the_setting_is_for_pages_that_show_no_language():
    assert language("3-1", "") is None
    assert language("3-1", "", language="DE-at") == "de"
    assert language("3-1", "", meta("og:locale", "es_ES"), language="de") == "es"


@pytest.mark.parametrize(
    ("tag", "code"),
    [
        *{
            "en-US": "en",
            "pt_BR": "pt",
            " DE ": "de",
            "ger": "de",
            "iw": "he",
            "fil": "fil",
            "sr-Latn": "sr",
        }.items(),
        *{
            "zh": "zh-cn",
            "zh-SG": "zh-cn",
            "zh-Hans-HK": "zh-cn",
            "zh-Hant": "zh-tw",
            "zh_HK": "zh-tw",
        }.items(),
        *dict.fromkeys(["", "und", "xx", "x-default", "english", "{{lang}}"]).items(),
    ],
)
def test_google_codes(tag, code):
    assert google_code(tag) == code
