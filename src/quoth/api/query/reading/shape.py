"""What a question wants of the rows: an order, a limit, a figure, groups."""

from dataclasses import dataclass

from quoth.api.query.model import Aggregate, Function, Order
from quoth.api.query.reading.attribute import Attribute
from quoth.api.query.reading.ledger import FieldMention, Ledger

FUNCTIONS: dict[str, Function] = {"average": "mean", "median": "median"}


def is_quantity(attribute: Attribute) -> bool:
    """Whether a field is a quantity of the rows themselves, not of a related thing."""
    return attribute.is_quantity and not attribute.via


def is_shown(attribute: Attribute) -> bool:
    """Whether the rows have a field, which is then more than a filter."""
    return not attribute.is_parameter


def is_category(attribute: Attribute) -> bool:
    """Whether the rows can be grouped by a field as it stands."""
    return not (attribute.is_parameter or attribute.is_quantity or attribute.type == "date")


@dataclass
class Shape:
    order: Order | None = None
    limit: int | None = None
    aggregate: Aggregate | None = None
    group_by: tuple[str, ...] = ()


class ShapeReader:
    """Turns words of a ledger into parts of a shape. Each is read once at most."""

    def __init__(self, ledger: Ledger, shape: Shape) -> None:
        self._ledger, self._shape = ledger, shape

    def _field(self, mention: FieldMention | None) -> str:
        """Places a mention, and gives the name of its field. Empty if there is none."""
        if not mention or not (attribute := self._ledger.one(mention.attributes, mention.span)):
            return ""
        self._ledger.take(mention.span)
        return attribute.name

    def _ask_about(self, at: int) -> None:
        """Offers the quantities for a word that stands where one must, and names none."""
        ledger = self._ledger
        fields = [each.name for each in ledger.subject.attributes if each.is_quantity]
        if fields and at in ledger.free and not (ledger.is_known(at) or at in ledger.things or ledger.mention(at)):
            ledger.doubt([at], fields)
