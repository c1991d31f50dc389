"""FASTA and dot-bracket files."""

from collections.abc import Iterator

from ..segmentation import Segmentation
from ..segmentation.constructs import Construct

_LINE = 80


def fasta(result: Segmentation, constructs: dict[str, Construct]) -> str:
    """A record for each strand, since each has to be ordered, or joined to the next, by itself."""
    return "".join(line + "\n" for item in constructs.items() for line in _records(result, *item))


def _records(result: Segmentation, name: str, construct: Construct) -> Iterator[str]:
    names = result.numbering.names
    for number, strand in enumerate(construct.strands, start=1):
        facts = [
            result.numbering.format_pieces([(strand.start, strand.stop)]),
            f"by {result.origin}",
        ]
        if missing := sum(map(str.islower, strand.sequence)):
            facts.append(f"{missing} unresolved, in lower case")
        if strand.unfilled:
            facts.append("unknown gap before " + ", ".join(names[at] for at in strand.unfilled))
        yield f">{name}{f'_piece{number}' * (len(construct.strands) > 1)} {' | '.join(facts)}"
        yield from (
            strand.sequence[at : at + _LINE] for at in range(0, len(strand.sequence), _LINE)
        )


def dot_bracket_file(result: Segmentation, name: str, construct: Construct) -> str:
    return f">{name} by {result.origin}\n{construct.sequence}\n{construct.dot_bracket}\n"
