"""What the site model has learned, in words."""

from collections.abc import Iterator

from newsmap.site_model.model import SiteModel
from newsmap.site_model.outline import element_of
from newsmap.site_model.templates import Template


def learned(model: SiteModel, templates: tuple[Template, ...]) -> list[str]:
    """A line for each of `templates`, and one for each thing on the site that would mislead."""
    return [*map(_template, templates), *_corrections(model, templates)]


def _template(template: Template) -> str:
    places = {"headline": template.headline.slot, "date": template.date.slot}
    places["picture"] = next(iter(template.image_slots), None)
    fields = ", ".join(f"{name} in {element_of(slot)}" for name, slot in places.items() if slot)
    return f"{template.pages} stories share a template: {fields}."


def _corrections(model: SiteModel, templates: tuple[Template, ...]) -> Iterator[str]:
    for heading in model.shared_headings:
        yield f"“{heading}” stands on many pages, so it is not a headline."
    for source in dict.fromkeys(map(element_of, model.clocks)):
        yield f"The date in {source} is the same on all pages at a time, so it is ignored."
    for rule in dict.fromkeys(rule for each in templates for rule in each.date.false_rules):
        yield f"The date from “{rule}” does not agree with the site's other dates, so it is ignored."
    if model.false_utc:
        yield "The pages' times differ from the feed's by whole hours, so their label UTC is taken for false."
