"""Dates and their labels, as CLDR and the translators of WordPress write them in each language."""

import calendar
import re
from datetime import date
from gettext import GNUTranslations, NullTranslations
from io import BytesIO
from pathlib import Path

import pytest
from babel.dates import format_date

from newsmap.extract.dates.parser import DateParser
from newsmap.extract.locales import all_languages
from newsmap.extract.text import tidy
from tests.extract.pages import NOW, TEXT, published, story

DAYS = [date(2029, month, 13 + month) for month in range(1, 13)]
BABEL_NAMES = {"zh-cn": "zh", "zh-tw": "zh_Hant", "tl": "fil"}
WITHOUT_A_FORM = {"ak", "bo", "ckb", "dv", "dz", "ee", "mgo", "nnh"}
TRANSLATIONS = Path("/usr/share/wordpress/wp-content/languages")
WITHOUT_A_FILE = {"eo", "gd", "jv_ID", "su_ID"}
# An old encoding of Burmese, the months of the Tamil calendar, and a date that mixes digits and numerals.
ODDLY_WRITTEN = {"my_MM", "ta_LK", "zh_HK"}


@pytest.mark.system
def test_the_long_date_of_each_language_is_read():
    def is_read(code):
        parser, locale = DateParser(NOW, (code,)), BABEL_NAMES.get(code, code)
        return all(parser.value(tidy(format_date(day, "long", locale))) == str(day) for day in DAYS)

    assert {code for code in all_languages() if not is_read(code)} == WITHOUT_A_FORM


def wordpress_locales():
    names = sorted(file.stem for file in TRANSLATIONS.glob("*.mo") if "-" not in file.stem)
    assert len(names) > 50, "needs the package wordpress-l10n; .ci/run shows how to install it"
    for name in names:
        translations = NullTranslations()
        for file in (*TRANSLATIONS.glob(f"{name}.mo"), *TRANSLATIONS.glob(f"admin-{name}.mo")):
            translations.add_fallback(GNUTranslations(BytesIO(file.read_bytes())))
        yield name, translations.gettext


def php_date(day, translate):
    """The day in the locale's usual format, in which a backslash keeps a letter as it is."""
    month = translate(calendar.month_name[day.month])
    codes = dict(zip("jndmYS", (day.day, day.month, *f"{day:%d %m %Y} th".split()), strict=True))
    codes |= {"F": month, "M": month, "l": translate(calendar.day_name[day.weekday()])}
    return re.sub(r"\\(.)|.", lambda part: part[1] or str(codes.get(part[0], part[0])), translate("F j, Y"))


@pytest.mark.system
def test_the_labels_of_wordpress_tell_an_update_from_the_publication():
    def is_read(locale, translate):
        first, later = php_date(date(2030, 3, 8), translate), php_date(date(2030, 3, 9), translate)
        update = f"<p>{translate('Last updated: %s').replace('%s', later)}</p>"
        publication = f"<p>{translate('Published on: <b>%1$s</b>').replace('%1$s', first)}</p>"
        found = [published(story(byline, lang=locale)) for byline in (update + publication, update)]
        return found == ["2030-03-08", None]

    misread = {locale for locale, translate in wordpress_locales() if not is_read(locale, translate)}
    assert misread == WITHOUT_A_FILE | ODDLY_WRITTEN


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("th", "9 ก.พ. 2573", "2030-02-09"),
        ("th", "9 ก.พ. 73 10:15 น.", "2030-02-09T10:15:00"),
        ("th", "09/03/73", "2030-03-09"),
        ("th", "9 มีนาคม 2573 เวลา 09.15.45 น.", "2030-03-09"),
        ("th", "9 มี.ค. 10 โมงเช้า", None),
        ("de", "09.03.73", None),
        ("lv", "2030. gada 9. marts, 10:15", "2030-03-09T10:15:00"),
        ("ar", "19\u200f/02\u200f/2030", "2030-02-19"),
        ("ar", "9 كانون الثاني/يناير 2030", "2030-01-09"),
        ("ar", "9 مارس/ آذار 2030", "2030-03-09"),
        ("ar", "2030\u200f/2\u200f/19 6:53 \u200fم", "2030-02-19T18:53:00"),
        (
            "en",
            "\u200e2\u200e/\u200e19\u200e/\u200e2030\u200e \u200e6\u200e:\u200e53\u200e \u200ePM",
            "2030-02-19T18:53:00",
        ),
        ("ar", "\u202b19/02/2030\u202c\u202b10:15\u202c", "2030-02-19T10:15:00"),
        ("ar", "العدد 12 السنة الثالثة / مارس 2030", None),
        ("en", "Issue 9 January/February 2030", None),
        ("ur", "9 مئی، 2029", "2029-05-09"),
        ("he", "9 בינו׳ 2030", "2030-01-09"),
        ("bn", "২১শে ফেব্রুয়ারি ২০৩০", "2030-02-21"),
        ("km", "ថ្ងៃទី៩ ខែមករា ឆ្នាំ២០៣០", "2030-01-09"),
        ("ml", "9 ഒക്ടോബര്\u200d 2029", "2029-10-09"),
        ("vi", "9 Tháng 3, 2030", "2030-03-09"),
        ("vi", "Tháng Mười Hai 9, 2029 6:53 chiều", "2029-12-09T18:53:00"),
        ("zh-cn", "3月 9, 2030 6:53 下午", "2030-03-09T18:53:00"),
        ("zh-cn", "2030-03-09 06:53 下午茶", "2030-03-09T06:53:00"),
        ("ko", "2030년 3월 9일 6:53 오후", "2030-03-09T18:53:00"),
        ("ru", "Март 9, 2030 6:53 пп", "2030-03-09T18:53:00"),
        ("hu", "március 9, 2030 6:53 du.", "2030-03-09T18:53:00"),
        ("ja", "2030年3月9日 午前6:53 午後3:00更新", "2030-03-09T06:53:00"),
        ("pt", "09/03/2030 às 6:53 em Política", "2030-03-09T06:53:00"),
        ("uk", "09.03.2030 6:53 ПП «Зоря»", "2030-03-09T06:53:00"),
        ("fr", "9 mars 2030 à 6:53 du matin", "2030-03-09T06:53:00"),
    ],
)
def test_a_date_as_news_sites_write_it(language, text, expected):
    assert DateParser(NOW, (language,)).value(text) == expected


@pytest.mark.parametrize(
    ("language", "byline"),
    [
        ("ja", "2030年3月8日 公開 2030年3月9日 更新"),
        ("ja", "2030年3月8日 10時00分（2030年3月9日 11時00分 更新）"),
        (
            "ja",
            '<time datetime="2030-03-08">2030.3.8</time>配信 <time datetime="2030-03-09">2030.3.9</time>更新',
        ),
        ("ja", "令和12年3月8日 公開 令和12年3月9日 更新"),
        ("ja", "2030年3月8日 更新"),
        ("tr", "8 Mart 2030 tarihinde yayınlandı, 9 Mart 2030 tarihinde güncellendi"),
        ("ko", "수정 2030.03.09 입력 2030.03.08 수정 삭제"),
        ("en", "8 March 2030 | Updated 2 days ago"),
        ("en", "9 March 2030 (first published 8 March 2030, since updated)"),
        ("ja", "2030年3月8日 公開 2030年3月9日 更新 コメント(2)"),
        ("en", "8 March 2030 | Updated 9 March 2030 | Corrected"),
    ],
)
def test_a_label_may_stand_before_or_behind_its_date(language, byline):
    assert published(story(f"<p>{byline}</p>", lang=language)) == "2030-03-08"


@pytest.mark.parametrize(
    "label",
    [
        "Ажурирано",
        "আপডেট:",
        "แก้ไขล่าสุด",
        "Módosítás:",
        "Last updated |",
        "Updated by: Ann Lee |",
        "Bijgewerkt door Jan |",
    ],
)
def test_the_date_of_an_update_is_not_that_of_publication(label):
    assert published(story(f"<p>{label} 2030-03-08</p>")) is None


@pytest.mark.parametrize(
    "byline",
    [
        "Aangepast sporten | {}",
        "Alkotmánymódosítás | {}",
        "করোনা আপডেট | {}",
        "김수정 기자 | {}",
        "Ändrade öppettider | {}",
        "Editado pela Redação, {}",
        "Ani / Suara Pembaruan, {}",
        "조회 1234 | {} | 수정 | 삭제",
    ],
)
def test_a_section_a_name_or_a_button_labels_no_update(byline):
    assert published(story(f"<p>{byline.format('2030-03-08')}</p>")) == "2030-03-08"


def test_the_date_of_a_cited_work_is_no_byline():
    page = story('<p class="date">8 March 2030</p>', text=f"{TEXT}<p>Published online: 5 January 2029.</p>")
    assert published(page) == "2030-03-08"
