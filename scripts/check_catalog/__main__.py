"""Compares the catalog with what the programs say of themselves. It fails if they disagree.

python scripts/check_catalog [--tldr FILE] [PROGRAM...]
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

import clouds
import examples
import help_pages

from shall.programs import catalog
from shall.programs.parsing import grammar_of


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("programs", nargs="*", help="only these; by default, all that are on the PATH")
    parser.add_argument("--tldr", type=Path, help='tldr pages as JSON lines, each with "page" and "examples"')
    options = parser.parse_args()
    if unknown := [name for name in options.programs if not catalog.find(name)]:
        parser.error(f"the catalog has no {', '.join(unknown)}")
    if options.tldr:
        try:
            examples.report(options.tldr)
        except (OSError, ValueError) as error:
            parser.error(f"cannot read {options.tldr}: {error}")
    treatments = Counter(grammar_of(program, None).unlisted for program in catalog.all_programs())
    names = sum(len(program.names.split()) for program in catalog.all_programs())
    print(f"{names:,} programs in {treatments.total()} descriptions. Unlisted flags: {dict(treatments)}")
    faults = list(help_pages.faults(options.programs))
    for name, check in (("aws", clouds.aws_faults), ("gcloud", clouds.gcloud_faults)):
        if name in options.programs or not options.programs:
            faults += check()
    print(*faults, f"{len(faults)} disagreements.", sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
