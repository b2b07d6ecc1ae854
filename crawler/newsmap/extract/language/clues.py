"""Quick signs of a language: its script, its own letters and its commonest words."""

import unicodedata
from collections import Counter
from functools import cache, lru_cache

_COMMON = {
    "af": "die en van het nie is te dat vir om sy met word wat ook gesê",
    "az": "və bu ilə üçün bir olan ki də edib isə görə sonra",
    "bg": "на и в за да се от е че са ще като които това който",
    "ca": "de la el i que a els les per amb del una és ha dels més aquest",
    "cs": "a se na v je že to s z do o pro ale by jako podle jsou který také",
    "cy": "y yn a i o yr ar mae wedi ei gan bod am ac fod",
    "da": "og i at er det en til på af for med der har ikke som efter siger blev",
    "de": "der die und in den von zu das mit sich des auf für ist im dem nicht ein eine auch hat wird nach",
    "en": "the of and to in that is for was with on it as by has have from are will said at be",
    "es": "de la que el en y los del se las por un para con una su al es más",
    "et": "ja on et ei ka kui oli see ning mis oma aga või ta kes",
    "eu": "eta da ez du bat ere dira izan dute egin baina hau zen dela ditu",
    "fi": "ja on ei että oli se myös mukaan mutta kun ovat hän ole sekä jo",
    "fr": "de la le et les des en un du une est pour que dans qui au sur par à pas",
    "ga": "an na agus ar a go le sa tá ag bhí sé níl bhfuil",
    "gl": "de a o que e do da en os unha para non co coa polo pola máis xa",
    "hr": "je i u se na da za su od će koji to kako što nije ali iz",
    "hu": "a az és hogy nem is egy meg szerint volt már csak de még",
    "id": "yang dan di dengan untuk dari ini itu dalam tidak pada akan ke juga karena bisa",
    "is": "og að í á er sem um við það til ekki var með hefur",
    "it": "di e il la che in per un del della è non le con una sono dei nel anche",
    "lt": "ir kad į su yra buvo iš tai o bet kaip apie dėl nuo",
    "lv": "un ir ka par ar no arī uz lai kas bet tā nav bija",
    "mk": "на и во за се од да е со ќе дека што го ги",
    "ms": "yang dan di dengan untuk dari ini itu dalam tidak pada akan kerana beliau berkata daripada iaitu",
    "nl": "de het een van en in is dat op te voor met zijn niet aan ook naar",
    "no": "og i er det på til som en å av for at har med ikke etter sier ble",
    "pl": "w i na z się do nie że to jest o od po przez dla oraz",
    "pt": "de a o que e do da em para os um uma com não no na ao foi",
    "ro": "de în și şi a la cu pe din că care un o să pentru este mai",
    "ru": "и в на не что с по из это как для от он о также был",
    "sk": "a sa na v je že to s z do o pre ale ako podľa sú aj ktorý",
    "sl": "je in v na se za da so ki pa z bo tudi ne bi kot",
    "sq": "të e në dhe i për me që një nga se është ka së",
    "sr": "је и у се на да за су од ће који како што није",
    "sv": "och i att det som en på är av för med till har den inte om",
    "sw": "na ya wa kwa za katika ni la kuwa cha hiyo huo",
    "tl": "ang ng sa na mga at ay si ni para hindi ito",
    "tr": "ve bir bu da de için ile olarak olan çok daha en sonra ise",
    "uk": "і в на у що з не до та про це як від також",
    "uz": "va bu bilan uchun ham bir esa deb haqida edi",
    "vi": "và của các là có trong được cho với đã không một những người",
    "zu": "ukuthi uthe futhi ngoba kodwa uma noma kusho nje kanye ukuze abantu lokhu kuthiwa ngesikhathi",
    "xh": "ukuba kwaye uthe kodwa kunye okanye xa kuba emva abantu oku",
    "ha": "da ta ya na a ba ne ce kuma cikin sun wani kan",
    "so": "oo ka ku iyo ay in ee ayaa uu la u soo",
}
# Languages so close that few words cannot tell them apart. What the page declares settles it.
_FAMILIES = ("no nb nn da", "hr bs sr sh cnr sl", "id ms", "tl fil", "gl pt", "cs sk", "nl af", "zu xh")
_SAME_WORDS = {"nb": "no", "nn": "no", "bs": "hr", "fil": "tl"}
_LANGUAGES_BY_SCRIPT = {
    "ARMENIAN": "hy", "GEORGIAN": "ka", "GREEK": "el", "HEBREW": "he yi", "THAI": "th", "LAO": "lo",
    "KHMER": "km", "MYANMAR": "my", "ETHIOPIC": "am ti", "SINHALA": "si", "TAMIL": "ta", "TELUGU": "te",
    "KANNADA": "kn", "MALAYALAM": "ml", "GUJARATI": "gu", "GURMUKHI": "pa", "ORIYA": "or", "BENGALI": "bn as",
    "THAANA": "dv", "TIBETAN": "bo dz", "HANGUL": "ko", "HIRAGANA": "ja", "CJK": "zh-cn zh-tw yue",
    "DEVANAGARI": "hi mr ne", "ARABIC": "ar fa ur ps ckb ku sd ug",
    "CYRILLIC": "ru uk bg mk sr be kk ky mn tg tt uz",
}  # fmt: skip
# Letters that give away a language which langdetect lacks.
_OWN_LETTERS = {
    "sr": "ђћ", "tg": "ӣӯҷ", "kk": "ұ", "uz": "ҳ", "be": "ў", "tt": "җ", "ky": "ң", "mn": "өү", "az": "ə",
    "is": "þ", "mt": "ħ", "ps": "ښږځڅ", "ckb": "ێڕڵ", "sd": "ڪٽڏ",
}  # fmt: skip


def are_close(one: str, other: str) -> bool:
    return one == other or any({one, other} <= set(family.split()) for family in _FAMILIES)


def script_of(text: str) -> str:
    """The script of most of the letters. Names and brands are in Latin everywhere, so that counts less."""
    if len(text.encode(errors="replace")) < 1.15 * len(text):  # Nearly all ASCII.
        return "LATIN"
    counts = Counter(map(_script, text[:: len(text) // 150 + 1]))
    counts["LATIN"] //= 2
    del counts[""]
    script = max(counts, key=counts.__getitem__)
    return "HIRAGANA" if script == "CJK" and counts["HIRAGANA"] * 10 > counts["CJK"] else script


@lru_cache(maxsize=8192)
def _script(letter: str) -> str:
    name = unicodedata.name(letter, "").partition(" ")[0] if letter.isalpha() else ""
    return "HIRAGANA" if name == "KATAKANA" else name


def written_in(script: str) -> list[str]:
    """The languages of a script other than Latin, the commonest first."""
    return _LANGUAGES_BY_SCRIPT.get(script, "").split()


def usual_script(language: str) -> str:
    return next((script for script in _LANGUAGES_BY_SCRIPT if language in written_in(script)), "LATIN")


def by_letters(text: str) -> str | None:
    lower = text.lower()
    return next(
        (code for code, own in _OWN_LETTERS.items() if sum(map(lower.count, own)) > 2 + len(text) / 500), None
    )


def by_words(text: str) -> dict[str, float]:
    """The languages whose commonest words are in `text`, with their share of it, the largest first."""
    words = [word.strip(".,") for word in text[:900].lower().split()]
    hits = dict.fromkeys(_COMMON, 0)
    for word, count in Counter(words).items():
        for code in _users().get(word, ()):
            hits[code] += min(count, 5)
    return {
        code: hits[code] / len(words)
        for code in sorted(hits, key=hits.__getitem__, reverse=True)
        if hits[code]
    }


@cache
def _users() -> dict[str, list[str]]:
    users: dict[str, list[str]] = {}
    for code, words in _COMMON.items():
        for word in words.split():
            users.setdefault(word, []).append(code)
    return users


def word_list_for(language: str) -> str:
    return _SAME_WORDS.get(language, language)
