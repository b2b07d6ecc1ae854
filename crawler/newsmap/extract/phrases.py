"""What pages that are no stories call themselves, in the commonest languages of the web."""

import re

CHALLENGE = re.compile(
    r"""just\ a\ moment|checking\ your\ browser.*|attention\ required|access\ (?:to\ this\ page\ has\ been\ )?denied
    |(?:are\ you|verify(?:ing)?\ (?:that\ )?you\ are|confirm\ you\ are)\ (?:a\ )?(?:human|robot).*|pardon\ our\ interruption
    |(?:human|bot|security|browser)\ (?:verification|check)|ddos-guard|one\ moment,\ please|request\ (?:rejected|blocked)
    |(?:robot\ )?captcha|making\ sure\ you.re\ not\ a\ bot|nur\ einen\ moment|un\ instant|un\ momento""",
    re.I | re.X,
)
MISSING = re.compile(
    r"""(?:(?:oops|sorry|ups|error|fehler|erreur|erro|errore|ошибка|http|404|410)\W*)*
    (?:404|(?:(?:the|this|that|requested)\ )*(?:page|article|story|file|content|post)?\ ?(?:you\ .{0,25})?
      (?:(?:was\ |is\ )?not\ (?:found|available)|(?:could\ ?|can)(?:\ ?not|n?.t)\ be\ found|does(?:\ not|n.t)\ exist
      |(?:is\ )?no\ longer\ (?:available|exists)|has\ been\ removed)|nothing\ (?:found|here)|no\ such\ (?:story|article|page)
    |(?:die\ |diese\ )?(?:seite|artikel|beitrag)\ (?:wurde\ |konnte\ |leider\ )*nicht\ gefunden(?:\ werden)?|nichts\ gefunden
    |(?:page|article)\ (?:introuvable|non\ trouvée?)|p[aá]gina\ (?:no\ encontrada|não\ encontrada|non\ trovata|niet\ gevonden)
    |sidan\ (?:hittades\ inte|kunde\ inte\ hittas)|siden\ (?:blev\ ikke\ fundet|finnes\ ikke)|nie\ znaleziono\ strony
    |stránka\ nenalezena|sayfa\ bulunamadı|страница\ не\ найдена|сторінку\ не\ знайдено|halaman\ tidak\ ditemukan
    |ページが見つかりません\w*|页面不存在|找不到[网網頁页面]+|페이지를\ 찾을\ 수\ 없습니다|الصفحة\ غير\ موجودة)(?:\W*(?:404|error))*""",
    re.I | re.X,
)
STATIC_PAGE = re.compile(
    r"""(?:about|contact)(?:[\ -]?us)?|privacy(?:[\ -](?:policy|notice|statement))?|cookies?(?:[\ -]policy)?|imprint|faqs?
    |terms(?:[\ -](?:of[\ -](?:use|service)|(?:and[\ -]|&\ )?conditions))?|advertis(?:e|ing)(?:[\ -]with[\ -]us)?|subscribe
    |subscriptions?|newsletters?|log-?in|sign[\ -]?(?:in|up)|register|careers|our[\ -](?:team|story)|staff|sitemap|legal
    |disclaimer|accessibility|impressum|datenschutz(?:erkl(?:ä|ae)rung)?|kontakt|agb|(?:ü|ue)ber[\ -]uns|mediadaten|abo
    |mentions[\ -]l[eé]gales|[aà][\ -]propos|qui[\ -]sommes-nous|aviso[\ -]legal|qui[eé]nes[\ -]somos|cont?acto|contato
    |pol[ií]tica[\ -]de[\ -]privacidade?|chi[\ -]siamo|contatti|over[\ -]ons|colofon|om[\ -]oss?|o[\ -]nas""",
    re.I | re.X,
)
COMMENTS = re.compile(
    r"""(?:\d+\ |readers?.?\ |your\ |leser|post\ a\ |add\ a\ |leave\ a\ )?
    (?:comments?|responses?|repl(?:y|ies)|kommentare?r?|commentaires?|coment[aá]rios?|commenti|reacties|komentarze
    |комментари\w+|yorumlar|コメント)(?:\ (?:to|on|zu)\ .*|\W*\d*\W*)""",
    re.I | re.X,
)
