"""The step from format 2 to format 3, which both stores share."""


def keeping_conclusions(
    evidence: str, *, reason: str, is_article: str, headline: str, date: str, image: str
) -> str:
    """SQL for the evidence of format 3, from SQL for that of format 2 and for what was made of it.

    Format 2 has no features to weigh. So what was decided then is fixed, until the page is read again.
    """

    def fixed(field: str, value: str) -> str:
        rule = f"coalesce(json_extract({evidence}, '$.{field}[0][0]'), 'an earlier version')"
        return f"json_array(json_array({rule}, {value}, 'fixed'))"

    kind, rule = f"iif({is_article}, NULL, {reason})", f"json_extract({evidence}, '$.verdict[1]')"
    headlines = f"json_extract({evidence}, '$.headlines')"
    return f"""json_patch({evidence}, json_object(
        'earlier_kind', json_array({kind}, {rule}),
        'headlines', json(iif({headline} IS NULL, {headlines}, {fixed("headlines", headline)})),
        'dates', json(iif({date} IS NULL, NULL, {fixed("dates", date)})),
        'images', json(iif({image} IS NULL, NULL, {fixed("images", image)})),
        'tagged_image', json_extract({evidence}, '$.images[0][1]'),
        'verdict', NULL,
        'outline', NULL
    ))"""
