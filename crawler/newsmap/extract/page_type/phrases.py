"""What pages that are no stories call themselves, in the commonest languages of the web."""

import re


def _any_of(lines: str, *, before: str = "", after: str = "") -> re.Pattern[str]:
    """A pattern from alternatives that are parted by line breaks and semicolons."""
    alternatives = "|".join(re.split(r"\s*[;\n]\s*", lines.strip()))
    return re.compile(f"{before}(?:{alternatives}){after}", re.I)


CHALLENGE = _any_of(
    r"""
    just a moment; one moment, please; checking your browser.*; attention required; pardon our interruption
    access (to this page has been )?denied; request (rejected|blocked); ddos-guard; (robot )?captcha
    (are you|(verify|verifying|confirm) (that )?you are) (a )?(human|robot).*; making sure you.re not a bot
    (human|bot|security|browser) (verification|check); nur einen moment; un instant; un momento
    """
)
_THING = "((the|this|that|requested) )*((page|article|story|file|content|post) )?(you .{0,25})?"
MISSING = _any_of(
    rf"""
    404; nothing (found|here); no such (story|article|page); {_THING}(was |is )?not (found|available)
    {_THING}(could|can) ?(not|n?.t) be found; {_THING}does( not|n.t) exist; {_THING}has been removed
    {_THING}(is )?no longer (available|exists)
    (die |diese )?(seite|artikel|beitrag) (wurde |konnte |leider )*nicht gefunden( werden)?; nichts gefunden
    (page|article) (introuvable|non trouvée?); p[aá]gina (no encontrada|não encontrada|non trovata)
    pagina niet gevonden; sidan (hittades inte|kunde inte hittas); siden (blev ikke fundet|finnes ikke)
    nie znaleziono strony; stránka nenalezena; sayfa bulunamadı; halaman tidak ditemukan
    страница не найдена; сторінку не знайдено; الصفحة غير موجودة
    ページが見つかりません\w*; 页面不存在; 找不到[网網頁页面]+; 페이지를 찾을 수 없습니다
    """,
    before=r"((oops|sorry|ups|error|fehler|erreur|erro|errore|ошибка|http|404|410)\W+){0,4}",
    after=r"(\W+(404|error)){0,2}",
)
STATIC_PAGE = _any_of(
    r"""
    (about|contact)( ?us)?; privacy( policy| notice| statement)?; cookies?( policy)?; imprint; faqs?; legal
    terms( of use| of service|( and| &)? conditions)?; advertis(e|ing)( with us)?; subscribe; subscriptions?
    newsletters?; log ?in; sign ?(in|up); register; careers; our (team|story); staff; sitemap; disclaimer
    accessibility; impressum; datenschutz(erkl(ä|ae)rung)?; kontakt; agb; (ü|ue)ber uns; mediadaten; abo
    mentions l[eé]gales; [aà] propos; qui sommes nous; aviso legal; qui[eé]nes somos; contacto; contato
    pol[ií]tica de privacidade?; chi siamo; contatti; over ons; colofon; om oss?; o nas
    """
)
