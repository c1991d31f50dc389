"""FASTA and dot-bracket files."""

from collections.abc import Iterator

from ..segmentation import Segmentation
from ..segmentation.constructs import Construct, Strand

_LINE = 80


def fasta(result: Segmentation, constructs: dict[str, Construct]) -> str:
    """A record for each strand, since each has to be ordered, or joined to the next, by itself."""
    return "".join(line + "\n" for item in constructs.items() for line in _records(result, *item))


def _records(result: Segmentation, name: str, construct: Construct) -> Iterator[str]:
    for number, strand in enumerate(construct.strands, start=1):
        facts = [
            result.numbering.format_pieces([(strand.start, strand.stop)]),
            f"by {result.origin}",
        ]
        if missing := sum(map(str.islower, strand.sequence)):
            facts.append(f"{missing} unresolved, in lower case")
        if gaps := unknown_gaps(result, [strand]):
            facts.append(gaps)
        yield f">{name}{f'_piece{number}' * (len(construct.strands) > 1)} {' | '.join(facts)}"
        yield from (
            strand.sequence[at : at + _LINE] for at in range(0, len(strand.sequence), _LINE)
        )


def unknown_gaps(result: Segmentation, strands: list[Strand]) -> str:
    """Where the sequence runs across a break of which the file does not say what it holds."""
    after = [result.numbering.names[at] for strand in strands for at in strand.unfilled]
    return f"unknown gap before {', '.join(after)}" * bool(after)


def dot_bracket_file(result: Segmentation, name: str, construct: Construct) -> str:
    return f">{name} by {result.origin}\n{construct.sequence}\n{construct.dot_bracket}\n"
